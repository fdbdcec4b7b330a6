<%inherit file="page.mako"/>
<%def name="title()">Designs</%def>

<form method="post" target="_blank">
  ${self.token()}
  <p>Try a design, read what its subjects will read, or start a session of it.
    A trial opens in a new tab, and is not paid.</p>
  <div class="form-check">
    <input class="form-check-input" type="checkbox" id="games-only" name="games_only" value="true">
    <label class="form-check-label" for="games-only">In a trial, skip the consent, instructions, quiz and practice</label>
  </div>

  ${rows(first)}
  % for game, designs in by_game.items():
  <details class="mt-3">
    <summary>${game.capitalize()}: more designs (${len(designs)})</summary>
    ${rows(designs)}
  </details>
  % endfor
</form>

<%def name="rows(designs)">
  <ul class="rows">
    % for listed in designs:
    <%
      address = f"{home}designs/{listed.name}"
      arms = listed.design.treatments
      has_rival = any(arm.game.seats > 1 and not arm.game.finisher for arm in arms)
    %>
    <li id="design-${listed.name}">
      <div>
        <h2>${listed.title} <code>${listed.name}</code></h2>
        <p>${sentence(listed.design)}</p>
      </div>
      <div class="actions" role="group" aria-label="${listed.title}">
        <button class="btn btn-sm btn-outline-dark" formaction="${address}/try" name="with" value="computer">${"Try against the computer" if has_rival else "Try it"}</button>
        % if listed.design.block_size > 1:
        <button class="btn btn-sm btn-outline-dark" formaction="${address}/try" name="with" value="people">Try side by side</button>
        % endif
        <a class="btn btn-sm btn-outline-dark" href="${address}/texts">Texts</a>
        <a class="btn btn-sm btn-primary" href="${address}/new">New session</a>
      </div>
    </li>
    % endfor
  </ul>
</%def>
