<%inherit file="page.mako"/>
<%def name="heading()">You are invited: ${pastime.title}</%def>
<%block name="head">
  <meta name="robots" content="noindex">
  <meta property="og:title" content="${self.heading()}">
  <meta property="og:description" content="${pastime.summary}">
</%block>

<p>${pastime.summary}</p>
<form method="post" class="opponents">
  <button id="join" class="btn btn-primary btn-lg">Join the game</button>
</form>
<p class="note">This invitation works once. If you sent it, do not press the button: go back by your own link, which is on your game's page.</p>
<section class="instructions" aria-label="The rules">${pastime.rules | n}</section>
