<%inherit file="page.mako"/>
<%def name="heading()">You are invited: ${pastime.title}</%def>
<%block name="head">
  <meta name="robots" content="noindex">
  <meta property="og:title" content="${self.heading()}">
  <meta property="og:description" content="${pastime.summary}">
</%block>

<p>${pastime.summary}</p>
<form method="post" class="opponents">
  <button id="join" class="btn btn-primary btn-lg">${"Return to the game" if begun else "Join the game"}</button>
</form>
<p class="note">Keep the link to yourself: it brings you back to your seat, from any browser.</p>
<section class="instructions" aria-label="The rules">${pastime.rules | n}</section>
