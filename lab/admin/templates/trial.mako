<%inherit file="page.mako"/>
<%def name="title()">A trial of ${config}</%def>

<p>Each frame is one player. <a href="${home}sessions/${code}" target="_blank">Open its monitor</a></p>
<div class="frames">
  % for url in urls:
  <iframe src="${url}" title="Player ${loop.index + 1}"></iframe>
  % endfor
</div>
