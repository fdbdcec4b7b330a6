<%inherit file="page.mako"/>
<%namespace name="attrition" file="attrition.mako"/>
<%def name="title()">Sessions</%def>

<%def name="rows(chosen)">
  <ul class="rows">
    % for summary in chosen:
    <li id="session-${summary['code']}" class="d-block">
      <h2><a href="${home}sessions/${summary['code']}">${summary["config"]} · ${summary["code"]}</a>
        % for mark in summary["marks"]:
        <span class="badge bg-secondary">${mark}</span>
        % endfor
      </h2>
      <p>${when(summary["created"])} · ${summary["platform"]} · ${attrition.progress(summary)}</p>
      % if summary["came"]:
      ${attrition.table(summary, outcomes)}
      % endif
    </li>
    % endfor
  </ul>
</%def>

<%
  real = [summary for summary in summaries if not summary["demo"]]
  trials = [summary for summary in summaries if summary["demo"]]
%>
${self.notices(notes)}
% if uncounted:
<p class="alert alert-info" data-reload>Older sessions that are still being counted: ${uncounted}.</p>
% elif not (real or notes):
<p>There are no sessions yet. Start one from <a href="${home}">a design</a>.</p>
% endif
${rows(real)}
% if trials:
<details>
  <summary>Trials (${len(trials)})</summary>
  ${rows(trials)}
</details>
% endif
