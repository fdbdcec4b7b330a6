<%inherit file="page.mako"/>
<%def name="title()">Data and report</%def>

% if session:
<p>Of session <b>${session}</b> alone. <a href="${home}data">Take all sessions</a></p>
% else:
<p>Of all sessions, without trials and rehearsals. All of this is safe during play.</p>
% endif
<form method="post">
  ${self.token()}
  <input type="hidden" name="session" value="${session}">
  <ul class="rows">
    <li>
      <div>
        <h2>The export</h2>
        <p>Every decision, the participants, the designs and a codebook, without seats or platform ids.</p>
      </div>
      <button class="btn btn-primary" formaction="${home}make/export">Make the export</button>
    </li>
    <li>
      <div>
        <h2>A backup</h2>
        <p>The whole study in one file, which <code>jrg restore</code> brings back.</p>
      </div>
      <button class="btn btn-primary" formaction="${home}make/backup">Make a backup</button>
    </li>
    <li>
      <div>
        <h2>The report</h2>
        <p>The results, with figures and tables. Decide how many people to run before you look:
          stopping when a result looks good makes its p-value and interval wrong.</p>
      </div>
      <button class="btn btn-primary" formaction="${home}make/report">Make the report</button>
    </li>
  </ul>
</form>

% if made:
<h2>Made since the server started</h2>
<ul>
  % for job in made:
  <li><a href="${home}jobs/${job.name}">${titles[job.task]}</a>, ${when(job.started)},
    ${" ".join(job.arguments.get("codes", []))} ${"(being made)" if job.running else ""}</li>
  % endfor
</ul>
% endif
