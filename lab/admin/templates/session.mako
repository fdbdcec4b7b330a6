<%inherit file="page.mako"/>
<%namespace name="attrition" file="attrition.mako"/>
<%def name="title()">${"Trial" if summary["demo"] else "Session"} ${summary["code"]}: ${summary["config"]}</%def>

<% code = summary["code"] %>
<p>${about}</p>
<p class="actions">
  % if summary["platform"] == "class":
  <a class="btn btn-sm btn-primary" href="/jrg/class/${code}" target="_blank">Projector page</a>
  % endif
  <a href="${home}payments?session=${code}">Its payments</a>
  <a href="${home}data?session=${code}">Its data and report</a>
  <a href="${home}sessions/${code}/texts">Its texts</a>
  % if panel:
  <a href="/SessionStartLinks/${code}">oTree's pages for it</a>
  % endif
</p>
% for room in rooms:
<form method="post" action="${home}sessions/${code}/close-room" class="mb-3"
      data-confirm="Close the room ${room}? Its seats' links then wait for the next session. Pages that are open play on.">
  ${self.token()}
  <button class="btn btn-sm btn-outline-dark" disabled>Close the room</button>
</form>
% endfor
% if panel:
${panel}
% else:
<p class="alert alert-warning">This session was deleted in oTree's pages. Its record is kept.</p>
<p>${attrition.progress(summary)}</p>
${attrition.table(summary, outcomes)}
% endif
