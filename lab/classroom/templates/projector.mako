<%! import json %>\
<!DOCTYPE html>
<html lang="${language}" dir="${direction}">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="referrer" content="same-origin">
  <title>${words["title"]}</title>
  <link rel="icon" href="data:,">
  <link rel="stylesheet" href="/static/bootstrap5/css/bootstrap.min.css">
  <link rel="stylesheet" href="/static/classroom/projector.css">
  <script type="module" src="/static/classroom/projector.js"></script>
</head>
<body data-words="${json.dumps(words)}">
  <main>
    <section id="joining">
      <div id="invitation">
        <h1>${words["title"]}</h1>
        <img src="${qr_code}" alt="${words['qr_code']}">
        <p>${words["scan"]}<br><b id="link" dir="ltr"><span>${link[0]}</span><span>${link[1]}</span></b></p>
        % if only_here:
        <p id="only-here" class="alert alert-warning aside" lang="en">This address works only on this computer.
          For the class's phones, stop the server and start it with <kbd>jrg serve --lan</kbd>.</p>
        % elif other_addresses:
        <p class="aside" lang="en">If phones cannot open it, try
          % for other in other_addresses:
          <a href="?address=${other | u,h}">${other}</a>
          % endfor
        </p>
        % endif
      </div>
      <div>
        <p id="count" role="status"></p>
        <p id="notice" class="alert alert-info" role="status" hidden></p>
        <ul id="students"></ul>
      </div>
    </section>
    <section id="slide" hidden></section>
  </main>
  <footer>
    <a class="aside" href="${home}sessions/${code}" target="_blank" lang="en">Monitor</a>
    <p id="message" role="status"></p>
    <form id="ask">
      <input type="hidden" name="${csrf[0]}" value="${csrf[1]}">
      <button id="show" class="btn btn-primary" disabled>${words["show"]}</button>
    </form>
    <nav id="pages" hidden>
      <button id="back" class="btn btn-outline-dark">${words["back"]}</button>
      <span id="page"></span>
      <button id="next" class="btn btn-outline-dark">${words["next"]}</button>
    </nav>
  </footer>
</body>
</html>
