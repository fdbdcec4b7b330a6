<%inherit file="page.mako"/>
<%def name="heading()">Choose a game</%def>

<p>Play the computer, or send a friend a link. You need no account.</p>
<ul class="pastimes">
  % for pastime in pastimes:
  <li>
    <h2><a class="stretched-link" href="/games/${pastime.name}">${pastime.title}</a></h2>
    <p>${pastime.summary}</p>
  </li>
  % endfor
</ul>
