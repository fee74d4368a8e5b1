exact: exact/1
contains: 96faf7b4bfe59318b17512f985689271
contains:any: f365c674cdd87b611dd78e2d8af1d5c3
regex: 5c0ca6430ddbf707306b45ae9b465bc0
regex:(\d+): 9b9ca7d61436ac90009771f524f52e6f
numeric: ca6ae2690a4cdc4eb2abc077f41c8b84
numeric:0.5: 0664eea576b1216bdcce7f6f8ecfee3b
choice: 30be475e5970e3d39f1c28cdcb863120
f1: afe488328ee9c3a36072cd643be74a41
json: 98ad32893f908fa1b494958dbe30214f
json:schema.json: 4ea6d04b19b789824113ef52d15e5b34
math: math/1
rubric: 6ac198e695d414e92f35b6982ebd578c
rubric:It is polite.: 0620fd695ff7888937f42e916aecde51
host: host/1
test:sh check.sh: 6885eb52c0f07eff4525b5404eb70c83
cmd:sh score.sh: f711668fa986ca5d7315f1ff81a85bb4
grader.py: a46cd128321feed5bf442e7ed44e05d9
grader.py:other: 0f75c35b9ae901454b51edc64355d0e3
0.7*f1 + 0.3*contains: 48fa8da08d08e009a6503b97d58a3abb
