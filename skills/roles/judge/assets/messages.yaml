task: |
  {{ task.input }}
  {% if expected %}

  ## What the task's author expects

  {{ expected }}
  {% endif %}
