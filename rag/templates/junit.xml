<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="gate" tests="{{ report.gate|length or 1 }}" failures="{{ report.gate|rejectattr('passed')|list|length if report.gate else 1 }}" errors="0">
  {% for c in report.gate %}
    <testcase classname="gate" name="{{ c.metric }} {{ c.demand }}">{% if not c.passed %}<failure message="measured {{ c.value }}"/>{% endif %}</testcase>
  {% else %}
    <testcase classname="gate" name="any threshold applies"><failure message="nothing could be measured"/></testcase>
  {% endfor %}
  </testsuite>
  <testsuite name="rows" tests="{{ rows|length }}" failures="0" errors="{{ report.errors|length }}">
  {% for row in rows %}
    <testcase classname="{{ row.question.kind or 'unlabelled' }}" name="{{ row.question.id|printable }}">
      {%- if row.error %}<error message="{{ row.error|printable }}"/>{% elif row.miss %}<system-out>{{ row.miss }}</system-out>{% endif -%}
    </testcase>
  {% endfor %}
  </testsuite>
</testsuites>
