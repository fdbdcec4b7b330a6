<%page args="rows"/>
<div class="table-responsive" tabindex="0" role="region" aria-label="Payments">
  <table id="payments" class="table table-sm">
    <thead>
      <tr>
        <th>Seat or id</th><th class="amount">Pay</th><th class="amount">Earned</th>
        <th>Outcome</th><th>Session</th><th>Remark</th>
      </tr>
    </thead>
    ## Shorter labels come first, so that seat 2 is before seat 10.
    % for row in sorted(rows, key=lambda row: (row["session"], len(row["label"]), row["label"])):
    <tr>
      <td>${row["label"] or row["participant"]}</td>
      <td class="amount"><b>${row["currency"]}${row["amount"]}</b></td>
      <td class="amount">${row["currency"]}${row["earned"]}</td>
      <td>${row["outcome"].replace("_", " ")}</td><td>${row["session"]}</td><td>${row["remark"]}</td>
    </tr>
    % endfor
  </table>
</div>
