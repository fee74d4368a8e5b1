card: |
  # {{ name }}

  {{ rows }} rows of what evolvers were asked and replied in Burnish runs, in TRL's conversational format.
  {% if format == "sft" %}
  Each is one reply of an exchange whose reward is not below zero. A null `reward` was never measured.
  {% elif format == "reward" %}
  Each is one reply with its exchange's `reward`. `label` is whether that is above zero.
  {% else %}
  Each sets the best conversation from one opening against a worse one. Both hold tool results.
  {% endif %}
  A reward is a change in training score, or -1 for an invalid edit or answer. No person labelled them.

  | Role | Mode | Rows |
  |---|---|---|
  {% for (role, mode), count in kinds.items() | sort %}
  | {{ role }} | {{ mode }} | {{ count }} |
  {% endfor %}

  | Run | Evolver | Strategy |
  |---|---|---|
  {% for source in sources %}
  | {{ source.name }} | {{ source.evolver }} | {{ source.strategy }} |
  {% endfor %}

  Left out: {{ duplicates }} duplicate rows, {{ quoting_tests }} exchanges that quote a test task of these runs, and
  replies that were cut off. Keys that were recognised read `[key]`. An `origin` under `recovered/`
  was repaired afterwards. A coding agent's rows lack its own system prompt and `tools`.

  The rows quote training tasks and the evolvers' output, so the terms of both apply.
