# Messages to the adapter, as Jinja templates. Its user may read the problems too.
brief: |
  Write the plugin.
  {% if said %}

  The user says: {{ said }}
  {% endif %}

host: |
  {{ instructions }}

  Work only inside this directory. You will see every task, so you must not later be the evolver.

  {{ brief }}

  When `candidate/` is ready, write what you chose in `explanation.md`, beside this brief. Then hand it
  back with `burnish resume` and this directory's parent.

sent-back: |
  The plugin failed its checks, and `candidate/` is as you left it:
  {% for problem in problems %}
  - {{ problem }}
  {% endfor %}

absent: There is no `candidate/plugin.py`.
malformed: "`load` gave tasks of the wrong shape (row, key, fault): {{ errors }}."
loads-differ: "`load` gave different tasks the second time. Sort what you list, and draw nothing at random."
twice: "These ids are used more than once: {{ names }}."
no-such-file: "These paths are not in the data: {{ names }}."
no-good-answer: "These tasks have neither `good_output` nor `good_files`: {{ names }}."
sets-the-split: "Burnish draws the split, and these tasks set one: {{ names }}."
too-few: There are fewer than two independent tasks, so nothing could be held out.

gives-an-answer-file: "It leaks: task {{ id }} gives the solver {{ files }}, which holds answers."
gives-the-answer: >-
  It leaks: nearly every input holds its own answer, after {{ mark | tojson }}. Only if the task is to
  find it there, set `answer_is_in_input` to true, and the user will be told.
quotes-tasks: "It leaks: the plugin's code quotes these tasks: {{ ids }}."
spreads-a-task: "It leaks: most inputs hold this text, which belongs to one row of the data: {{ line }}"
feedback-quotes: "It leaks: the feedback on {{ ids }} quotes another task."

crashes: "`grade` gave no score on {{ ids }}: {{ said }}"
fails-good: "Known-good answers do not get full marks on {{ ids }}. {{ said }}"
passes-empty: "An empty answer passes on {{ ids }}."
passes-swapped: "Another task's answer passes on {{ ids }}."
unstable: "Grading is not repeatable: the same answer scored differently on {{ ids }}."
ignores-the-grader: "With `reference/grader/` emptied, {{ ids }} still pass, so the user's grader is not what decides."
