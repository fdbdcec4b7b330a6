<%!
from urllib.parse import quote

from lab.arcade.menu import ALONE, FRIEND
%>
<%inherit file="page.mako"/>
<%def name="heading()">${pastime.title}</%def>

<p>${pastime.summary}</p>
<form method="post">
  % if pastime.levels:
  <h2 id="computer">Play the computer</h2>
  <div class="opponents" role="group" aria-labelledby="computer">
    % for level in pastime.levels:
    <button class="option" formaction="/games/${pastime.name}/${level | n,quote}">${level.capitalize()}</button>
    % endfor
  </div>
  % endif
  % if FRIEND in pastime.designs:
  <h2>Play a friend</h2>
  <div class="opponents"><button class="option" formaction="/games/${pastime.name}/${FRIEND}">Get a link to send</button></div>
  % elif ALONE in pastime.designs:
  <div class="opponents"><button class="option" formaction="/games/${pastime.name}/${ALONE}">Play</button></div>
  % endif
</form>
<section class="instructions" aria-label="The rules">${pastime.rules | n}</section>
<p class="mt-3">${self.all_games()}</p>
