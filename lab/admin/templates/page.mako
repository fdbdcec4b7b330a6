<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="referrer" content="same-origin">
  <title>${self.title()} · ${study}</title>
  <link rel="icon" href="data:,">
  <link rel="stylesheet" href="/static/bootstrap5/css/bootstrap.min.css">
  <link rel="stylesheet" href="/static/admin/admin.css">
  <script type="module" src="/static/admin/forms.js"></script>
  <%block name="head"/>
</head>
<body>
  <nav class="top d-print-none" aria-label="The study">
    <b>${study}</b>
    % for address, name in [("", "Designs"), ("sessions", "Sessions"), ("payments", "Payments"), ("data", "Data and report")]:
    <a href="${home}${address}" aria-current="${'page' if path == home + address else 'false'}">${name}</a>
    % endfor
    <a class="ms-md-auto" href="/sessions">oTree's pages</a>
    <a href="/logout">Log out</a>
  </nav>
  <main>
    <h1>${self.title()}</h1>
    ${next.body()}
  </main>
</body>
</html>

<%def name="token()"><input type="hidden" name="${csrf[0]}" value="${csrf[1]}"></%def>

<%def name="notices(notes)">
  % for note in notes:
  <p class="alert alert-warning">${note}</p>
  % endfor
</%def>
