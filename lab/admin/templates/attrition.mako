<%def name="table(summary, outcomes)">
  <div class="table-responsive" tabindex="0" role="region" aria-label="Outcomes of session ${summary['code']}">
    <table class="table table-sm numbers">
      <thead>
        <tr><th>First treatment</th><th>Began</th>
          % for outcome in outcomes:
          <th>${outcome.replace("_", " ").capitalize()}</th>
          % endfor
        </tr>
      </thead>
      % for label, counts in summary["outcomes"].items():
      <tr><td>${label}</td><td>${sum(counts.values())}</td>
        % for outcome in outcomes:
        <td>${counts.get(outcome, 0)}</td>
        % endfor
      </tr>
      % endfor
    </table>
  </div>
</%def>

<%def name="progress(summary)">
  ${summary["came"]} of ${summary["places"]} came · ${summary["done"]} done ·
  ${summary["declined"]} declined · cost so far ${summary["cost"]}
</%def>
