<%inherit file="page.mako"/>
<%def name="heading()">${pastime.title}</%def>
<%block name="head">
  <meta name="robots" content="noindex">
  % if style:
  <link rel="stylesheet" href="${style}">
  % endif
  <script type="module" src="/static/arcade/seat.js"></script>
</%block>

<noscript><p class="alert alert-warning">The games need JavaScript. Please turn it on, and reload.</p></noscript>
<p id="broken" class="alert alert-danger" role="alert" hidden>A part of this page did not load. Please reload it.</p>
<div id="live" data-setup="${setup}">
  <p id="trouble" class="alert alert-warning" role="alert" hidden></p>
  <div role="status"><p id="friend" class="alert alert-info" hidden></p></div>
  <div class="status-bar"><p id="status" role="status" tabindex="-1"></p></div>
  <div id="board"></div>
  <button id="go-on" type="button" class="btn btn-primary btn-lg" hidden></button>
  <section id="invitation" hidden>
    <label for="invite">Send this link to your friend:</label>
    <div class="input-group">
      <input id="invite" class="form-control" readonly>
      <button id="copy" type="button" class="btn btn-primary">Copy</button>
    </div>
    <p id="copied" class="note" role="status"></p>
    <p id="reach" class="alert alert-warning" hidden></p>
    <p class="note">It works once, for whoever joins first.</p>
  </section>
  % if friends:
  <p class="note">
    <label for="way-back">Your own way back, from any browser. Keep it to yourself:</label>
    <input id="way-back" class="form-control form-control-sm" readonly>
  </p>
  % endif
  <div class="table-foot">
    ${self.all_games()}
    <button id="resign" type="button" class="btn btn-outline-dark" hidden>Resign</button>
    <p id="tally" hidden></p>
  </div>
</div>
<dialog id="resigning" aria-labelledby="resigning-title">
  <h2 id="resigning-title">Give up this game?</h2>
  <form method="dialog" class="options">
    <button class="option">Play on</button>
    <button id="really-resign" class="option">Resign</button>
  </form>
</dialog>
<details class="instructions"><summary>The rules</summary>${pastime.rules | n}</details>
