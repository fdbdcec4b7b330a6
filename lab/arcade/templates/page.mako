<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${self.heading()}</title>
  <link rel="icon" href="data:,">
  <link rel="stylesheet" href="/static/bootstrap5/css/bootstrap.min.css">
  <link rel="stylesheet" href="/static/lab/lab.css">
  <link rel="stylesheet" href="/static/arcade/arcade.css">
  <%block name="head"/>
</head>
<body>
  <main>
    <h1 id="title">${self.heading()}</h1>
    ${next.body()}
  </main>
</body>
</html>

<%def name="all_games()"><a class="btn btn-outline-dark" href="/">All games</a></%def>
