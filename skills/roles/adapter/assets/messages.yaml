# Messages to the adapter, as Jinja templates. Its user may read the problems too.
brief: |
  {% if problems %}
  The plugin failed its checks, and `candidate/` is as you left it:
  {% for problem in problems %}
  - {{ problem }}
  {% endfor %}
  {% else %}
  Write the plugin.
  {% endif %}

  This is try {{ number }} of {{ settings.rounds }}. The sandbox has Python {{ python }} and {{ settings.requirements.name if settings.requirements else "no packages that you can count on" }}.
  Only the user can add one, so if the grader lacks any, say so and stop. A grading has {{ "%g" % settings.grader_timeout }} seconds.
  {% if settings.brief %}

  The user says: {{ settings.brief }}
  {% endif %}

host: |
  {{ instructions }}

  Work only inside this directory. You will see every task, so later leave it to another agent to
  improve a skill on them.

  {{ brief }}

  When `candidate/` is ready, put your explanation in `explanation.md`, beside this brief. Then hand it
  back with `burnish resume` and this directory's parent.

absent: There is no `candidate/plugin.py`.
malformed: "`load` gave tasks of the wrong shape (row, key, fault): {{ errors }}."
loads-differ: "`load` gave different tasks the second time. Sort what you list, and draw nothing at random."
twice: "These ids are used more than once: {{ names }}."
no-such-file: "These paths are not in the data: {{ names }}."
bad-name: >-
  These names in `good_files` cannot be used: {{ names }}. Give each as a plain path from the solver's
  working directory, such as `out/result.txt`.
no-good-answer: "These tasks have neither `good_output` nor `good_files`: {{ names }}."
sets-the-split: "Burnish draws the split, and these tasks set one: {{ names }}."
too-few: >-
  There are fewer than two independent tasks, so nothing could be held out. Tasks that share a `group`
  or an answer file count as one.

gives-an-answer-file: >-
  It leaks: task {{ id }} gives the solver {{ files }}, which holds answers. Only if the task is to look
  its answer up there, set `answer_is_in_input` to true, and the user will be told.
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
ignores-the-grader: >-
  With `reference/grader/` emptied, the sampled tasks {{ ids }} still pass. So the user's grader is not
  what decides, or its absence passes for success, as when no test is found.
