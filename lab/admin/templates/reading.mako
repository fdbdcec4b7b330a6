<%inherit file="page.mako"/>
<%def name="title()">What subjects read</%def>

<%def name="choices(question)">
  % if question["choices"]:
  <ol>
    % for choice in question["choices"]:
    <li>${choice}</li>
    % endfor
  </ol>
  % endif
</%def>

<%def name="quiz(questions)">
  % for question in questions.values():
  <div class="question">
    <p><b>${question["text"]}</b></p>
    ${choices(question)}
    <p><span class="help" lang="en">Right answer: ${question["answer"]}. After a wrong one:</span> ${question["explanation"]}</p>
  </div>
  % endfor
</%def>

<%def name="survey(questions)">
  % for question in questions:
  <div class="question">
    <p><b>${question["text"]}</b></p>
    ${choices(question)}
    <p class="help" lang="en">
      Asked ${dict(before="before the games", between="between parts", after="after the games")[question["when"]]};
      ${"required" if question["required"] else "optional"}.
      ${"A number from {least} to {most}.".format(**question) if question["kind"] == "number" else ""}
      ${"Free text." if question["kind"] == "text" else ""}
      ${"The answer {answer} earns {reward}.".format(**question) if question["reward"] else ""}
      ${"Any number within {tolerance} of it is right too.".format(**question) if question["tolerance"] else ""}
    </p>
  </div>
  % endfor
</%def>

<p class="lead">${name}</p>
<p>${about}</p>
<p class="help">A {name} in braces is filled in during play. Short texts appear only when they apply.</p>
<p class="d-print-none"><button class="btn btn-primary" data-print>Print</button></p>

% for passage in passages:
<section class="passage">
  <h2>${passage.heading}
    % if passage.readers:
    <small>in the ${unit} ${"; ".join(passage.readers)}</small>
    % endif
  </h2>
  <div lang="${language}" dir="${direction}">
    % if passage.section.startswith("instructions"):
    ${markdown(passage.words)}
    % elif passage.section == "consent":
    <h3>${passage.words["title"]}</h3>
    ${markdown(passage.words["text"])}
    % for key in ("credit", "screening"):
    ${markdown(passage.words.get(key, ""))}
    % endfor
    <p>${passage.words["agree"]} / ${passage.words["decline"]}</p>
    % elif passage.section == "quiz":
    ${quiz(passage.words)}
    % elif passage.section == "questions":
    ${survey(passage.words)}
    % else:
    <dl>
      % for key, words in passage.words.items():
      <div><dt lang="en">${key.replace("_", " ")}</dt><dd>${words}</dd></div>
      % endfor
    </dl>
    % endif
  </div>
</section>
% endfor

% for file, source in own_pages.items():
<section class="passage">
  <h2>A page of the study's own apps <small>as written in ${file}</small></h2>
  <pre>${source}</pre>
</section>
% endfor
