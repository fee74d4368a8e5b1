# Put in front of a chat template that has no <tool_call>. It rewrites the tools, calls and results
# as plain messages, in the form that vLLM's `hermes` parser reads.
tool-calls: |
  {% raw %}
  {%- if tools -%}
    {%- set offer -%}
      {{- 'To use a tool, write <tool_call>{"name": NAME, "arguments": {...}}</tool_call>. Tools:' -}}
      {%- for tool in tools -%}{{- '\n' ~ tool.function | tojson -}}{%- endfor -%}
    {%- endset -%}
    {%- set has_system = messages[0].role == 'system' -%}
    {%- set told = (messages[0].content ~ '\n\n' if has_system else '') ~ offer -%}
    {%- set plain = namespace(messages=[{'role': 'system', 'content': told}]) -%}
    {%- for message in messages[1 if has_system else 0:] -%}
      {%- set text -%}
        {%- if message.role == 'tool' -%}
          {{- '<tool_response>' ~ message.content ~ '</tool_response>' -}}
        {%- else -%}
          {{- message.content or '' -}}
        {%- endif -%}
        {%- for call in message.tool_calls or [] -%}
          {%- set written = {'name': call.function.name, 'arguments': call.function.arguments} -%}
          {{- '<tool_call>' ~ written | tojson ~ '</tool_call>' -}}
        {%- endfor -%}
      {%- endset -%}
      {%- set role = 'user' if message.role == 'tool' else message.role -%}
      {%- if role == plain.messages[-1].role -%}
        {%- set joined = plain.messages[-1].content ~ '\n' ~ text -%}
        {%- set plain.messages = plain.messages[:-1] + [{'role': role, 'content': joined}] -%}
      {%- else -%}
        {%- set plain.messages = plain.messages + [{'role': role, 'content': text}] -%}
      {%- endif -%}
    {%- endfor -%}
    {%- set messages = plain.messages -%}
    {%- set tools = none -%}
  {%- endif -%}
  {% endraw %}
