<%inherit file="page.mako"/>
<%!
  from itertools import groupby
  from lab.admin.designs import PLACES, ROOM
  from lab.admin.form import CODES, Field
%>
<%def name="title()">A new session</%def>
<%block name="head"><script type="module" src="/static/admin/new_session.js"></script></%block>

<%def name="entry(field, labels=None)">
  <% described = f"{field.name}-error {field.name}-help" %>
  <div class="${'form-check' if field.kind == 'switch' else ''}">
    % if field.kind == "switch":
    <input class="form-check-input" type="checkbox" id="${field.name}" name="${field.name}"
           aria-describedby="${described}" ${"checked" if field.value == "true" else ""}>
    % endif
    <label for="${field.name}">${field.label}</label>
    % if field.kind == "choice":
    <select class="form-select" id="${field.name}" name="${field.name}" aria-describedby="${described}">
      % for choice in field.choices:
      <option value="${choice}" ${"selected" if choice == field.value else ""}>${(labels or {}).get(choice, choice)}</option>
      % endfor
    </select>
    % elif field.kind != "switch":
    <input class="form-control" id="${field.name}" name="${field.name}" value="${field.value}"
           inputmode="${dict(whole='numeric', decimal='decimal').get(field.kind, 'text')}"
           aria-describedby="${described}" list="${field.name}-list">
    <datalist id="${field.name}-list">
      % for choice in field.choices:
      <option value="${choice}"></option>
      % endfor
    </datalist>
    % endif
    <div class="error" id="${field.name}-error" hidden></div>
    <div class="help" id="${field.name}-help">${field.help}</div>
  </div>
</%def>

<p class="lead">${listed.title}</p>
<form id="new-session" class="beside" method="post" autocomplete="off" data-online="${' '.join(online)}">
  ${self.token()}
  <div>
    <fieldset>
      <legend>People</legend>
      <div class="fields">
        ${entry(Field(PLACES, str(places), "", "Places", "The most people who can come. A place that stays empty costs nothing.", "whole"))}
        % if rooms:
        <%
          labels = {"": "No room: people come by a link"} | {
              room.name: f"{room.name}, {room.seats} seats" + (f" (replaces session {room.session})" if room.session else "")
              for room in rooms
          }
        %>
        ${entry(Field(ROOM, "", "", "Room", "Browsers that wait at the room's seats go in by themselves.", "choice", tuple(labels)), labels)}
        % endif
      </div>
    </fieldset>

    % if differences:
    <div class="table-responsive" tabindex="0" role="region" aria-label="Differences">
      <table class="table table-sm caption-top">
        <caption>What differs between the ${"parts" if listed.design.parts else "treatments"}. Change it in study.toml.</caption>
        <tr><th>Setting</th>
          % for arm in listed.design.treatments:
          <th>${arm.label}</th>
          % endfor
        </tr>
        % for label, values in differences.items():
        <tr><td>${label}</td>
          % for value in values:
          <td>${value}</td>
          % endfor
        </tr>
        % endfor
      </table>
    </div>
    % endif

    % for section, members in groupby(fields, lambda field: field.section):
    <% members = list(members) %>
    <fieldset id="${CODES if members[0].name.startswith(CODES) else f'section-{loop.index}'}">
      <legend>${section}</legend>
      <div class="fields">
        % for field in members:
        ${entry(field)}
        % endfor
      </div>
    </fieldset>
    % endfor
  </div>

  <div class="outlook">
    <div id="outlook" aria-live="polite">
      <p id="about">${about}</p>
      <p><b id="cost"></b></p>
      <p class="help" id="assumptions"></p>
      <ul id="notes"></ul>
    </div>
    <p class="error" id="refusal" role="alert" hidden></p>
    <button id="create" class="btn btn-primary" type="button" disabled>Create the session</button>
  </div>
</form>
