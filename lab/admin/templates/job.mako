<%inherit file="page.mako"/>
<%def name="title()">${heading}</%def>
<%block name="head"><script type="module" src="/static/admin/job.js"></script></%block>

<% address, result = f"{home}jobs/{job.name}", state.get("result") %>
% if "error" in state:
<p class="alert alert-danger" role="alert">${state["error"]}</p>
% elif result is None:
<div id="working" data-progress="${address}/progress">
  <p><span id="step" role="status">${state["step"]}</span>… <span id="elapsed"></span></p>
  <progress aria-label="Progress"></progress>
  <p>You can leave this page. <a href="${home}data">Data and report</a> lists what has been made.</p>
</div>
% else:
  % if "batch" in result:
<p id="batch" class="lead">Batch ${result["batch"]} pays ${result["total"]}.</p>
  % endif
${self.notices(result.get("notes", []))}
<p class="actions">
  % for page, name in result.get("pages", {}).items():
  <a class="btn btn-primary" href="${address}/files/${page}">Read: ${name}</a>
  % endfor
  % for file in result.get("files", []):
  <a class="btn btn-outline-primary" href="${address}/files/${file}">Download ${file.rpartition("/")[2]}</a>
  % endfor
</p>
  % if "payments" in result:
<%include file="payment_table.mako" args="rows=result['payments']"/>
  % endif
% endif
