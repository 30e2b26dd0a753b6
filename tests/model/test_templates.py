"""Our Jinja subset against Jinja itself, set up as transformers does, but with mutable lists."""

import json
import os
import random
from pathlib import Path

import jinja2.sandbox
import pytest

from conversations import VARIABLES
from probe import probe, render

DATA = {
    "s": " Héllo, wörld 日本\u00a0\n",
    "n": 7,
    "none_": None,
    "xs": [3, 1, 2],
    "words": ["it's", 'say "hi"', "both ' and \"", "\\\t\x01\x7f\u00a0\u200b😀"],
    "d": {"b": 1, "a": [True, None, 2.5], "C": {}, "é": []},
    "people": [{"name": "a", "age": 1, "pet": {"kind": "cat"}}, {"name": "b", "age": 0, "pet": {}}],
}

EXPRESSIONS = r"""
1 + 2 * 3 - 4
7 // 2, -7 // 2, 7 % -3, -7 % 3, 7 / 2, 7.5 // 2, -7.5 % 2, true + 1
1.0, 1e16, 1e15, 0.0001, 0.00001, 1.5e300, -0.1 - 0.2, 2 * 0.5, -0.0
'a' ~ 1 ~ none ~ missing ~ true ~ [1], 'a' + 'b' 'c', [1] + [2], 'ab' * 2, 2 * 'c', 'x' * -1
'\n\t\\\'\"\x41\u00e9\U0001F600\101\0\q', "it's"
1 < 2, 2 <= 2.0, 'a' > 'B', 1 == true, [1, 2] == [1, 2], {'a': 1, 'b': 2} == {'b': 2, 'a': 1}
none == missing, missing == missing, '1' != 1, not 1 == 2, not not xs
1 < n <= 7, 1 < n < 7, 2 < 1 < missing.fails, 1 in xs == xs
' 12 ' | int, '-1.9' | int, 2.9 | int, true | int, '1x' | int, none | int(5), '1e2' | float
1 in xs, 5 not in xs, 'ö' in s, 'a' in d, 1 in missing, '' in ''
0 or '' or 'x', 1 and 2, [] and missing.fails, 1 or missing.fails, {} or 0.0 or none
'a' if n > 5 else 'b', 'a' if false else 'b' if false else 'c', ('a' if false) ~ ''
xs[0], xs[-1], xs.1, xs[3] is defined, xs[-4] is defined, s[2], s[-3], d.a[2], d['é']
xs[1:], xs[:-1], xs[::-1], xs[5:], xs[-9:9], xs[2:0:-1], xs[::2], xs[::-9], s[1:4], s[::-1]
none_.a is defined, n.a is defined, s.a is defined, d.z is undefined, {1: 'a', 1: 'b'}[1]
{'a': {'b': 1}}, [1, 2,], words, d, dict(a=1)
s | trim, s | length, d | length, missing | length, '--a-' | trim('-'), n | trim, -n | string
s | lower, s | upper, 'hELLO you' | capitalize, 'hELLO you' | title, s | replace('l', 'L', 2)
d | tojson, words | tojson, words | tojson(ensure_ascii=true), d | tojson(sort_keys=true)
d | tojson(indent=2), xs | tojson(indent=0), d | tojson(separators=(',', ':')), {1: 2} | tojson
missing | default('a'), none_ | default('a'), '' | d('a', true), missing | default, n | safe ~ ''
'aé' | list, d | list, missing | list, xs | first, xs | last, 'aé' | last, [] | first is defined
xs | join, xs | join(', '), people | join('/', attribute='name'), xs | reverse | list
xs | select('odd') | list, [0, 1] | select | list, xs | reject('gt', 1) | list
people | selectattr('age') | list, people | selectattr('name', 'equalto', 'b') | list
people | rejectattr('pet.kind', 'defined') | list, none_ | selectattr('a') | list
people | map(attribute='pet.kind', default='-') | list, words | map('trim', 'i') | list
'a\nb\n\nc' | indent, 'a\nb\n\nc' | indent(2, true, true), 'a\nb' | indent('> ')
s is string, d is mapping, xs is iterable, s is sequence, n is iterable, missing is iterable
n is number, true is number, true is integer, 1.0 is float, true is boolean, 0 is false
none_ is none, missing is not none, n is odd, n is even, n is eq 7, n is in xs, n is not le(6)
s.strip(), s.lstrip(), s.rstrip(), 'é-aé'.strip('-é'), s.split(), ' a b  c '.split(none, 1)
'a,b,,'.split(','), 'a,b,c'.split(',', 1), ''.split(','), ''.split(), 'a b'.split(sep=' ')
s.startswith(' H'), s.endswith(('x', '\n')), '-'.join(words), 'aaa'.replace('aa', 'b')
d.get('b'), d.get('z'), d.get('z', 5), d.keys() | list, d.values() | list, "they're".title()
range(3) | list, range(1, 3) | list, range(5, 0, -2) | list, strftime_now is defined
xs | sort, ['b', 'A', 'a'] | sort(true), people | sort(attribute='age'), [[2, 1], [1, 3]] | sort
['a', 'A', 1, '1', 1] | unique | list, xs | min, xs | max, people | max(attribute='age'), xs | sum
{'a': 2, 'B': 1} | dictsort(by='value') | map('first') | list, d | dictsort(reverse=true) | length
'%s-%d%%%r' | format('a', 2.5, 'b'), '%s' % n, '%s%s' % (1, 2), '%(b)s' % d, 2 ** 3, -2 | abs
'{}{{}}{}'.format(1, 'é'), '{1}{a}'.format(0, 1, a=2), '{"a": [1]}' | from_json, '<&' | e ~ ''
s.find('w'), s.rfind('l'), s.find('?'), s.count('l')
'a/b/c'.rsplit('/', 1), 'a\n\nb\n'.splitlines(), '12'.isdigit(), ''.isdigit(), s.isspace()
'a=b=c'.partition('=') | list, 'a'.partition('=') | list, ' '.isspace()
'ab'.removeprefix('a'), 'ab'.removesuffix('a'), xs.index(2), xs.count(3), dict(d, b=2), xs.copy()
n is divisibleby 7, 1 is sameas true, none_ is sameas none, range is callable, n is callable
"""

TEMPLATES = [
    *("{{ [" + line + "] }}" for line in EXPRESSIONS.strip().splitlines()),
    "{{ missing }}{{ none_ }}{{ true }}{{ s }}{ {{ '}}' }} }{{ {'a': {'b': 1}} }}{",
    "a\r\nb\rc\n\n",
    "{% if n < 0 %}a{% elif n < 9 %}b{% else %}c{% endif %}{% if missing %}d{% endif %}",
    "{% for x in xs %}{{ [loop.index, loop.index0, loop.revindex, loop.revindex0, loop.first,"
    " loop.last, loop.length] }}{{ loop.previtem }}/{{ loop.nextitem }}{% endfor %}",
    "{% for x in xs if x > 1 %}{{ x }}{{ loop.last }}{% else %}none{% endfor %}",
    "{% for x in missing %}a{% else %}none{% endfor %}{% for c in 'aé' %}[{{ c }}]{% endfor %}",
    "{% for k, v in d.items() %}{{ k }}{{ v }}{% endfor %}{% for k in d %}{{ k }}{% endfor %}",
    "{% for (k, v) in d | dictsort %}{{ k }}{% endfor %}{% for k, v in d | items %}.{% endfor %}",
    "{% for a in xs %}{% for b in xs %}{{ loop.index }}{% endfor %}{{ loop.index }}{% endfor %}",
    "{% for x in range(9) %}{% if x == 1 %}{% continue %}{% elif x == 4 %}{% break %}{% endif %}"
    "{{ x }}{% endfor %}",
    "{% set t = 0 %}{% for x in xs %}{% set t = t + x %}{{ t }}{% endfor %}{{ t }}",
    "{% if true %}{% set t = 1 %}{% endif %}{% set a, b = xs[:2] %}{{ t }}{{ a }}{{ b }}",
    "{% set ns = namespace({'u': 1}, t=0) %}{% for x in xs %}{% set ns.t = ns.t + x %}{% endfor %}"
    "{{ ns.t }}{{ ns.u }}{{ ns.v }}",
    "{% set t %}{% set n = 1 %} a{{ n }} {% endset %}[{{ t | trim }}]{{ n }}",
    "{% macro f(a, b=a ~ '!', c=none) %}{{ a }}{{ b }}{{ c }}{{ n }}{{ x }}{% endmacro %}"
    "{% for x in xs %}{{ f(x) }}{% endfor %}{{ f(1, c=2) | length }}{{ f() }}",
    "{% macro down(k) %}{{ k }}{{ down(k - 1) if k }}{% endmacro %}{{ down(20) }}",
    "{% filter trim | upper %} a{{ n }} {% endfilter %}{% set t | trim %} b {% endset %}[{{ t }}]",
    "{% set a, b = 1, 2 %}{% with a = 3, c = a %}{{ a }}{{ c }}{% endwith %}{{ a }}{{ c }}",
    "{% raw %}\n{{ a }}{% if %}\n  {% endraw %}\n{%- raw -%} b {%- endraw %}",
    "{% for x in xs %}{% macro f() %}{{ x }}{% endmacro %}{{ f() }}{% endfor %}",
    "{% set t = [] %}{% for x in xs %}{% set _ = t.append(x) %}{% endfor %}{{ t.pop(0) }}{{ t }}"
    "{{ t.extend('ab') }}{{ t.insert(-1, 0) }}{{ t.remove(2) }}{{ t.pop() }}{{ t }}",
    "{% set ns = namespace(t={'a': [1]}) %}{% macro f() %}{{ ns.t.a.append(2) }}{% endmacro %}"
    "{{ f() }}{{ ns.t.update({'b': 1}, c=2) }}{{ ns.t.pop('b') }}{{ ns.t.pop('z', 0) }}"
    "{{ ns.t.setdefault('c', 3) }}{{ ns.t }}",
]

FAULTY = [
    *("{{ " + text + " }}" for text in ["missing.a", "missing + 'a'", "'a' + 1", "1 < 'a'"]),
    *("{{ " + text + " }}" for text in ["1 / 0", "1 % 0", "1 in 2", "xs[::0]", "n | length"]),
    *("{{ " + text + " }}" for text in ["missing | tojson", "missing()", "none_.strip()", "n()"]),
    *("{{ " + text + " }}" for text in ["", "1 2", "(1", "'a", "1 +", "xs[1", "1 | x", "1 is x"]),
    *("{{ " + text + " }}" for text in ["dict(a=1, 2)", "@", "'\\xZZ'", "'a'.split('')"]),
    *["{{ 1", "{% if 1 %}", "{% endif %}", "{% for x in xs %}{% endif %}", "{# a", "{% break %}"],
    *("{{ " + text + " }}" for text in ["[].pop()", "'{}'.format()", "'{'.format()", "'%s' % ()"]),
    "{% raw %}a",
    "{% for x in 1 %}{% endfor %}",
    "{% for a, b in [[1]] %}{% endfor %}",
    "{% set d.a = 1 %}",
    "{% macro f(a) %}{% endmacro %}{{ f(1, 2) }}",
    "{{ raise_exception('no') }}",
]


def raise_exception(message):
    raise jinja2.TemplateError(message)


def tojson(value, ensure_ascii=False, **options):
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


JINJA = jinja2.sandbox.SandboxedEnvironment(
    trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
)
JINJA.filters |= {"tojson": tojson, "from_json": json.loads}
JINJA.globals |= {"raise_exception": raise_exception, "strftime_now": str}


def reference(template, variables):
    """Jinja's text, or None if it fails."""
    try:
        return JINJA.from_string(template).render(variables)
    except (jinja2.TemplateError, ArithmeticError, LookupError, SyntaxError, TypeError, ValueError):
        return None


def check_all(cases):
    """Compares (template, variables) pairs, and returns how many of them render."""
    requests = [{"template": template, "variables": variables} for template, variables in cases]
    replies = probe("render", requests=requests)
    for case, reply in zip(cases, replies, strict=True):
        assert reply.get("text") == reference(*case), (case, reply)
    return sum("text" in reply for reply in replies)


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
def test_each_feature_renders_as_in_jinja():
    assert check_all([(template, DATA) for template in TEMPLATES]) == len(TEMPLATES)


def test_what_jinja_rejects_is_rejected():
    assert check_all([(template, DATA) for template in FAULTY]) == 0


def test_whitespace_control_in_random_templates():
    rng = random.Random(1)

    def piece():
        if rng.random() < 0.6:
            return rng.choice([" ", "\t", "\n", "\r\n", "\u00a0", "a", " b "])
        left, right = rng.choice(["", "", "-", "+"]), rng.choice(["", "", "-", "+"])
        output = "{{" + left + " 1 " + right.strip("+") + "}}"
        return rng.choice([f"{{%{left} set x = 1 {right}%}}", f"{{#{left} c {right}#}}", output])

    cases = [("".join(piece() for _ in range(8)), {}) for _ in range(1500)]
    assert check_all(cases) == len(cases)


def test_errors_name_the_line():
    reply = render("a\n{% if true %}\n{{ raise_exception('Roles must alternate') }}{% endif %}")
    assert reply == {"error": "chat template, line 3: Roles must alternate", "code": "invalid"}


def real_templates():
    """From MASKWRIGHT_TOKENIZERS, a folder of tokenizer folders."""
    folder = os.environ.get("MASKWRIGHT_TOKENIZERS")
    for path in sorted(Path(folder).glob("*/tokenizer_config.json")) if folder else []:
        if template := json.loads(path.read_bytes()).get("chat_template"):
            yield pytest.param(template, id=path.parent.name)


@pytest.mark.parametrize("template", list(real_templates()))
def test_real_templates_render_as_in_jinja(template):
    defaults = {"bos_token": "<s>", "eos_token": "</s>", "add_generation_prompt": True}
    assert check_all([(template, defaults | each) for each in VARIABLES]) > len(VARIABLES) / 2
