<%page args="rows"/>
<div class="table-responsive" tabindex="0" role="region" aria-label="Payments">
  <table id="payments" class="table table-sm">
    <thead>
      <tr><th>Session</th><th>Seat or id</th><th>Outcome</th><th class="text-end">Earned</th><th class="text-end">Pay</th><th class="ps-4">Remark</th></tr>
    </thead>
    % for row in rows:
    <tr>
      <td>${row["session"]}</td><td>${row["label"] or row["participant"]}</td>
      <td>${row["outcome"].replace("_", " ")}</td>
      <td class="text-end">${row["currency"]}${row["earned"]}</td>
      <td class="text-end">${row["currency"]}${row["amount"]}</td><td class="ps-4">${row["remark"]}</td>
    </tr>
    % endfor
  </table>
</div>
