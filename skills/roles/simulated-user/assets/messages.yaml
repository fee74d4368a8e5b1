greeting: Hello. How can I help?

# The scenario of a task that was made from a logged conversation.
from-log: |
  You have been through this once before, and want the same things again. These were your messages
  then. The assistant may answer differently now, so use the facts in them as they become relevant.
  {% for message in messages %}

  {{ loop.index }}. {{ message }}
  {% endfor %}
