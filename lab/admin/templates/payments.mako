<%inherit file="page.mako"/>
<%! from datetime import datetime %>
<%def name="title()">Payments</%def>

<%
  session = "".join(codes)
  number = len(statement["batches"]) + 1
  owed = f"{statement['total']} to {statement['people']} " + ("person" if statement["people"] == 1 else "people")
%>
% if session:
<p>Of session <b>${session}</b> alone. <a href="${home}payments">Take all sessions</a></p>
% else:
<p>Of all sessions, without trials and rehearsals.</p>
% endif
${self.notices(statement["notes"])}

<h2>Not yet paid</h2>
<p>
  % if unfinished:
  This includes those who never reached the end. <a href="?session=${session | u}">Leave them out</a>
  % else:
  This leaves out those who never reached the end. <a href="?session=${session | u}&unfinished=1">Include them</a>
  % endif
</p>
% if statement["payments"]:
<form method="post" action="${home}make/pay"
      data-confirm="Enter this batch in the ledger? It pays ${owed}. From then on they count as paid. This cannot be undone.">
  ${self.token()}
  <input type="hidden" name="session" value="${session}">
  <input type="hidden" name="unfinished" value="${'1' if unfinished else ''}">
  <input type="hidden" name="agreed" value="${' '.join(row['mark'] for row in statement['payments'])}">
  <p class="actions"><b id="due">Due: ${owed}</b>
    <button class="btn btn-primary" disabled>Enter batch ${number} and get its files</button></p>
</form>
<%include file="payment_table.mako" args="rows=statement['payments']"/>
% else:
<p id="due">Nobody is owed anything new.</p>
% endif

% if statement["batches"]:
<h2>The ledger</h2>
<form method="post" action="${home}make/batch">
  ${self.token()}
  <ul class="rows">
    % for batch in reversed(statement["batches"]):
    <li>
      <p><b>Batch ${batch["number"]}</b> · ${when(datetime.fromisoformat(batch["time"]).timestamp())} · ${batch["total"]} · people: ${batch["people"]}</p>
      <button class="btn btn-sm btn-outline-dark" name="batch" value="${batch['number']}">Get batch ${batch["number"]} again</button>
    </li>
    % endfor
  </ul>
</form>
% endif
