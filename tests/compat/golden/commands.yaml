burnish:
  help: Improve a prompt, a skill, an AGENTS.md or an app on your own tasks. A coding agent edits it, and tasks that the agent never saw show whether that helped. Begin with `burnish demo`, or with `burnish init` in your project.
  Options:
  - --version [switch] Print the version.
demo:
  help: Make a real run on a bundled example, with a small local model and no key.
  Options:
  - --recording [switch] Run nothing, and open the report of a recorded run with a capable evolver.
  - --json [switch] Print the result as one JSON object.
  - '--out FOLDER The folder for the results. Default: a new one under burnish-runs/.'
init:
  help: Find a folder's tasks, grader and prompt, skill or app, and write a burnish.yaml.
  Options:
  - FOLDER [default .] The folder to look at.
  - --force [switch] Replace an existing burnish.yaml.
  - --json [switch] Print the result as one JSON object.
  Settings:
  - '--prompt FILE The prompt to improve. Default: found by its name.'
  - --rules FILE The rules to improve, such as AGENTS.md, on tasks from the git history.
  - '--model MODEL The model that solves the tasks: anthropic/NAME, openai/NAME, azure/DEPLOYMENT, bedrock/NAME, vertex/NAME, gemini/NAME, openrouter/MAKER/NAME, deepseek/NAME, groq/NAME, ollama/NAME, vllm/NAME or local/HUB_ID_OR_FOLDER.'
  - '--base-url URL The address of the model''s server. Default: the provider''s.'
  - '--max-tokens N The most tokens in one reply, thinking included. Default: 32000, or 256 for a local/ model.'
  - '--evolver EVOLVER Who makes the edits: a model; claude-code, codex or opencode in a sandbox; host (the coding agent that you are working in); examples (adds worked examples, with no model); or cmd:COMMAND. Default: --model.'
  - --budget DOLLARS A hard cap on all spending.
check:
  help: Show how your tasks, grader and prompt or skill were read, before you pay for a run.
  Options:
  - --json [switch] Print the result as one JSON object.
  - '--config FILE The settings file. Default: burnish.yaml, if there is one.'
  Tasks:
  - '--tasks PATH Your tasks: a CSV, Excel, JSONL, JSON or YAML file with an input and an expected answer in each row, or a folder of tasks.'
  - '--grader GRADER What scores an answer: a built-in (exact, contains, numeric, json, rubric and more), your function as FILE.py, or cmd:COMMAND. Default: exact, or the format''s own.'
  - '--format NAME The benchmark or framework whose layout the tasks have. Default: detected.'
  - '--input-column NAME The column with the input. Name several as a,b. Default: detected.'
  - '--expected-column NAME The column with the expected answer. Default: detected.'
  - --include GLOB [repeatable] Use only the tasks whose id matches. May be repeated.
  - --exclude GLOB [repeatable] Leave out the tasks whose id matches. May be repeated.
  - --limit N Use only a random sample of this many tasks.
  - --sound-only [switch] Leave out the tasks in which `check --oracle` found a fault.
  - '--score-range WORST,BEST The scale of your grader''s scores. Default: 0,1.'
  - '--test-fraction SHARE The share of tasks held out for the test, of those with no `split` of their own. Default: 0.5.'
  - '--folds K Cross-validate: search K times, so that every task is tested once.'
  - '--seed N The seed of the split and of --limit. Default: 0.'
  Start:
  - '--prompt FILE Your prompt: a system prompt, a template with {{column}}, or a list of messages in JSON or YAML.'
  - '--skill PATH Your skill: a folder with a SKILL.md, a folder of such folders, or one Markdown file.'
  - --harness PATH Your own app or agent, as a project's folder or one file. Implies `--solver harness`.
  - --rules FILE A coding agent's standing instructions, such as AGENTS.md. The file need not exist yet.
  - '--solver SOLVER What attempts the tasks: chat (one model call), agent (a model with a shell), harness (your program), or the coding agent claude-code, codex or opencode. Default: chat.'
  - --trigger NAME Score whether this skill is activated for the right requests. Only its description may change.
  - --pick-prompt N Which prompt of a promptfoo suite to use, by number or label.
  - --keep-task-skills [switch] Also give the solver the skills that come with a Harbor task.
  Oracle:
  - --oracle [switch] Also check that each task's reference solution passes, and that doing nothing fails.
  - --model MODEL The judge's model, if --judge is not given.
  - '--judge MODEL The model that grades by a rubric, and rules on suspected cheating. Default: --model.'
  - (again 67ffcbc4) "--base-url URL The addr
  - '--judge-repeats N How many times the judge grades each attempt. More than one shows how consistent it is. Default: 1.'
  - '--pass-at SCORE The score at which an attempt counts as passed. Default: 1.'
  - --budget DOLLARS A hard cap on all spending.
  - --price IN,OUT Dollars per million input and output tokens, for a model whose price is not known.
  - '--timeout SECONDS The longest that one attempt may take. Default: 600.'
  - '--grader-timeout SECONDS The longest that grading one attempt may take. Default: 60.'
  - '--concurrency N The most attempts at once. Default: 16, rising to 96 if the server keeps up; 64 for a local/ model; in sandboxes, 2 for each core, from 4 to 16.'
  - '--patience SECONDS How long to retry a failing service before pausing. Default: 90.'
  Sandbox:
  - '--sandbox KIND Where code that a model wrote runs: auto, docker, bwrap, or none (unconfined, on this machine). Default: auto.'
  - --subscription [switch] Run your installed coding agent on its own login, with no API key and no sandbox.
  - --image IMAGE The sandbox's Docker image. burnish:office has tools for documents.
  - '--requirements FILE Packages to install in the sandbox: a requirements.txt, or a project''s manifest.'
  - '--memory SIZE The memory of each sandbox. Default: 2G.'
  - '--disk SIZE The disk space in each sandbox''s working folder, and as much again in its /tmp. Default: 256M.'
  - '--max-kept SIZE How much of the files that an attempt leaves is kept and graded. Default: 32M.'
  - --allow-host HOST[:PORT] [repeatable] A host that the solver may reach from the sandbox. May be repeated.
  - --allow-test-host HOST[:PORT] [repeatable] A host that only a Harbor task's tests may reach. May be repeated.
  - --allow-model MODEL [repeatable] Another model that your harness may call. May be repeated.
  - --pass-env NAME [repeatable] An environment variable to pass to the solver. May be repeated.
doctor:
  help: Try your models, keys and sandbox. It exits with 2 if anything would stop a run.
  Options:
  - --json [switch] Print the result as one JSON object.
  - (again c200b4ac) "--config FILE The setti
  - (again f3774bce) "--out FOLDER The folder
  Tasks: (again d9db1a0c) ["--tasks PATH Your task
  Start: (again 522ad62e) ["--prompt FILE Your pro
  Solver:
  - (again 67915482) "--model MODEL The model
  - (again 67ffcbc4) "--base-url URL The addr
  - '--entry ENTRY How to call your harness: FILE:FUNCTION in Python, TypeScript or JavaScript, or cmd:COMMAND. Default: agent.py:solve.'
  - --harness-columns COLUMNS [repeatable] Other columns to give your harness, as a,b. It never gets the answer. May be repeated.
  - (again c49deb43) "--max-tokens N The most
  - '--temperature T The solver''s temperature. Default: the provider''s, or 0 for a local/ model.'
  - '--repeats N Attempts at each task. Default: 3; 1 in `eval`, and in a run or ablation of a local/ model at temperature 0.'
  - (again 3574dcd4) "--pass-at SCORE The sco
  - (again dec0e096) "--judge MODEL The model
  - (again 893077b6) "--judge-repeats N How m
  - --embedder MODEL The embedding model, for promptfoo assertions such as `similar`.
  Evolver:
  - (again 5489de99) "--evolver EVOLVER Who m
  - '--evolver-model MODEL The model of a coding agent that is the evolver. Default: --model.'
  - --evolver-base-url URL The address of the server of the evolver's model.
  - '--strategy NAME How the search chooses what to edit and keep: auto, evoskill, gsme, darwinx, fresh, evo2, evo2-pairs, evo2-no-crossover, sica, dgm, hgm, gea, chain, or your own as FILE.py:FUNCTION. Default: auto, or evoskill with `--evolver examples`.'
  - '--rounds N Rounds of scoring and editing. Default: 3 for auto and evoskill, and up to 20 for others.'
  - --brief TEXT Anything that you want to tell the evolver.
  - --reference PATH [repeatable] A document or folder for the evolver to read. May be repeated.
  - '--feedback KIND What the evolver sees of each grade: full (the expected answer and the grader''s comments) or pass-fail. Default: full, or pass-fail for darwinx.'
  - --editable GLOB [repeatable] Only the files that match may change. May be repeated.
  - --frozen GLOB [repeatable] The files that match may not change. May be repeated.
  - --warm-start RUN Begin the search from an earlier run's result and its evolver's notes.
  - '--teacher MODEL For darwinx: a stronger model that demonstrates the tasks that the solver always fails.'
  - '--evolver-steps N The most model calls in one edit. Default: 60.'
  - '--evolver-timeout SECONDS The longest that one edit may take. Default: 1800.'
  - '--trial-attempts N How many attempts the evolver may spend on trying its drafts, in each edit. Default: 10 or more, by what they cost.'
  - --test-now [switch] End the search now, and test the best version so far.
  - --no-audit [switch] Do not check attempts for cheating.
  - --no-holdout [switch] Hold out no tasks but those marked as test. You get a training score, and no verdict.
  Goal:
  - '--goal GOAL What counts as better: score, or cost (cheaper, and as good within --margin). Default: score.'
  - '--margin SHARE The loss of score that still counts as being as good. Default: 0.05.'
  - --baseline-model MODEL Test your start on this model and the result on --model, to see if a cheaper one will do.
  - --guard NAME [repeatable] A metric of your grader's that must not fall on any test task. If it does, the verdict is `blocked`. May be repeated.
  - --max-length N The most characters of prose that an edit may leave, in all its files.
  - '--test-repeats N Attempts at each task in the test. Default: --repeats.'
  Sandbox: (again e53b21ec) ["--sandbox KIND Where c
  Limits:
  - --budget DOLLARS A hard cap on all spending.
  - '(again 8133ac3b) "--price IN,OUT Dollars '
  - --max-attempts N A hard cap on the solver's attempts.
  - (again e28b752b) "--timeout SECONDS The l
  - '--attempt-calls N The most model calls in one attempt. Default: 50.'
  - '--attempt-tokens N The most tokens in one attempt, input and output together. Default: 2000000.'
  - (again 18219530) "--grader-timeout SECOND
  - (again 6c420dcd) "--concurrency N The mos
  - '(again daa4a59d) "--patience SECONDS How '
  - --allow-missing [switch] Go on without the attempts that a failing service never answered.
  - '--executor KIND Where attempts run: local, or ray for a cluster. Default: local.'
  - --ray-address HOST:PORT The head of a Ray cluster. Implies `--executor ray`.
run:
  help: 'Improve a prompt, skill, rules file or harness, then test it on held-out tasks. The solver attempts your tasks, and the evolver reads its failures and edits your start. Most runs need only the first ten options, such as: `burnish run --tasks tasks.csv --prompt prompt.txt --model anthropic/NAME --budget 5`'
  Options:
  - (again 7313b673) "--tasks PATH Your tasks
  - (again 59e7c8d7) "--grader GRADER What sc
  - (again 9b25d678) "--prompt FILE Your prom
  - (again 9886c3cb) "--skill PATH Your skill
  - (again ceb2ba07) "--harness PATH Your own
  - (again 67915482) "--model MODEL The model
  - (again 5489de99) "--evolver EVOLVER Who m
  - --budget DOLLARS A hard cap on all spending.
  - (again f3774bce) "--out FOLDER The folder
  - --plan [switch] Only print what would be done, and about what it would cost.
  Running:
  - --detach [switch] Work in the background. Follow it with `burnish status RUN --wait SECONDS`.
  - --json [switch] Print the result as one JSON object.
  - (again c200b4ac) "--config FILE The setti
  Tasks:
  - (again 2e2cef3f) "--format NAME The bench
  - (again c6620e57) "--input-column NAME The
  - '(again af6b918d) "--expected-column NAME '
  - (again 18f4daa6) "--include GLOB [repeata
  - (again bc6c6676) "--exclude GLOB [repeata
  - --limit N Use only a random sample of this many tasks.
  - (again 7a4a17f0) "--sound-only [switch] L
  - (again b16a4496) "--score-range WORST,BES
  - (again 7d6c4e6c) "--test-fraction SHARE T
  - (again 29787da9) "--folds K Cross-validat
  - '--seed N The seed of the split and of --limit. Default: 0.'
  Start:
  - (again f6fb06c2) "--rules FILE A coding a
  - (again 5c09a28d) "--solver SOLVER What at
  - (again abafa2fb) "--trigger NAME Score wh
  - (again 9bd3d6e9) "--pick-prompt N Which p
  - (again 07bc1987) "--keep-task-skills [swi
  Solver:
  - (again 67ffcbc4) "--base-url URL The addr
  - (again 9ad6d421) "--entry ENTRY How to ca
  - (again a81be972) "--harness-columns COLUM
  - (again c49deb43) "--max-tokens N The most
  - (again c4729dce) "--temperature T The sol
  - (again 2895ccab) "--repeats N Attempts at
  - (again 3574dcd4) "--pass-at SCORE The sco
  - (again dec0e096) "--judge MODEL The model
  - (again 893077b6) "--judge-repeats N How m
  - (again be2f0790) "--embedder MODEL The em
  Evolver:
  - (again c2dc35c0) "--evolver-model MODEL T
  - '(again d4ef500e) "--evolver-base-url URL '
  - (again 17634834) "--strategy NAME How the
  - (again 1296d1c5) "--rounds N Rounds of sc
  - --brief TEXT Anything that you want to tell the evolver.
  - (again 547ca311) "--reference PATH [repea
  - (again 419641a1) "--feedback KIND What th
  - (again a8f87bf7) "--editable GLOB [repeat
  - (again c1a578ef) "--frozen GLOB [repeatab
  - '(again e2fa9906) "--warm-start RUN Begin '
  - (again 207af1a8) "--teacher MODEL For dar
  - '--evolver-steps N The most model calls in one edit. Default: 60.'
  - (again a3118c75) "--evolver-timeout SECON
  - '(again cb6d04c0) "--trial-attempts N How '
  - (again b4f3fd7a) "--test-now [switch] End
  - --no-audit [switch] Do not check attempts for cheating.
  - (again f0766e07) "--no-holdout [switch] H
  Goal: (again 335edc5f) ["--goal GOAL What count
  Sandbox: (again e53b21ec) ["--sandbox KIND Where c
  Limits:
  - '(again 8133ac3b) "--price IN,OUT Dollars '
  - --max-attempts N A hard cap on the solver's attempts.
  - (again e28b752b) "--timeout SECONDS The l
  - '--attempt-calls N The most model calls in one attempt. Default: 50.'
  - '(again 2c86350b) "--attempt-tokens N The '
  - (again 18219530) "--grader-timeout SECOND
  - (again 6c420dcd) "--concurrency N The mos
  - '(again daa4a59d) "--patience SECONDS How '
  - (again cfe049e8) "--allow-missing [switch
  - (again 91ceb8a1) "--executor KIND Where a
  - (again 17b7d135) "--ray-address HOST:PORT
status:
  help: Show a run's progress or its verdict.
  Options:
  - RUN RUN [required] A run's folder.
  - --wait SECONDS First wait up to this long for the run to stop.
  - --json [switch] Print the result as one JSON object.
resume:
  help: Go on with a run that was paused, interrupted or waiting for your coding agent.
  Options:
  - RUN RUN [required] A run's folder.
  - --regrade [switch] Grade the attempts again, with a grader that you have mended.
  - '(again 5698f162) "--detach [switch] Work '
  - --json [switch] Print the result as one JSON object.
  - --config FILE A file of settings that replace the run's stored ones.
  Tasks: (again d9db1a0c) ["--tasks PATH Your task
  Start: (again 522ad62e) ["--prompt FILE Your pro
  Solver: (again cbad9da0) ["--model MODEL The mode
  Evolver: '(again f6735968) ["--evolver EVOLVER Who '
  Goal: (again 335edc5f) ["--goal GOAL What count
  Sandbox: (again e53b21ec) ["--sandbox KIND Where c
  Limits: (again c0ef4f97) ["--budget DOLLARS A har
report:
  help: 'Write a run''s report: the verdict, what changed, every attempt and the cost.'
  Options:
  - RUN RUN [required] A run's folder.
  - --format [default html] html for a page, markdown for a pull request, or csv for a row per attempt.
  - '--out FILE The file to write. Default: RUN/report.html; markdown and csv are printed.'
  - --serve [switch] Serve a page on this machine that follows the run live.
  - --port The port for --serve. 0 takes a free one.
  - --force [switch] Overwrite a file that Burnish did not make.
  - --json [switch] Print the result as one JSON object.
diff:
  help: Show what a run changed in your files.
  Options:
  - RUN RUN [required] A run's folder.
  - '--candidate WHICH Which version: start, a round''s number, or an id. Default: the result.'
  - --json [switch] Print the result as one JSON object.
apply:
  help: Write a run's result over the files that it started from. `--undo` takes that back.
  Options:
  - RUN RUN [required] A run's folder.
  - (again ccac8141) "--candidate WHICH Which
  - --to FOLDER Write into this folder, and leave your files alone.
  - --yes [switch] Do not ask, even if the test left a doubt.
  - --force [switch] Apply it even if it tested worse, or over your newer edits.
  - --undo [switch] Take back the last `apply`.
  - --json [switch] Print the result as one JSON object.
messages:
  help: Print a skill or a prompt as JSON chat messages, for your code to send as tested.
  Options:
  - SKILL [required] A skill's folder or file, or a prompt that is a list of messages.
eval:
  help: Score a prompt, skill, rules file or harness, or compare several. To compare, repeat `--prompt`, `--skill`, `--rules`, `--harness`, `--model`, `--tasks` or `--config`. `--skill none --skill my-skill` shows whether the skill helps at all.
  Options:
  - '(again 5698f162) "--detach [switch] Work '
  - --json [switch] Print the result as one JSON object.
  - '--config FILE [repeatable] The settings file. May be repeated. Default: burnish.yaml, if there is one.'
  - (again f3774bce) "--out FOLDER The folder
  Tasks:
  - '--tasks PATH [repeatable] Your tasks: a CSV, Excel, JSONL, JSON or YAML file with an input and an expected answer in each row, or a folder of tasks. May be repeated.'
  - (again 59e7c8d7) "--grader GRADER What sc
  - (again 2e2cef3f) "--format NAME The bench
  - (again c6620e57) "--input-column NAME The
  - '(again af6b918d) "--expected-column NAME '
  - (again 18f4daa6) "--include GLOB [repeata
  - (again bc6c6676) "--exclude GLOB [repeata
  - --limit N Use only a random sample of this many tasks.
  - (again 7a4a17f0) "--sound-only [switch] L
  - (again b16a4496) "--score-range WORST,BES
  - (again 7d6c4e6c) "--test-fraction SHARE T
  - (again 29787da9) "--folds K Cross-validat
  - '--seed N The seed of the split and of --limit. Default: 0.'
  - '--split SPLIT Score only the train, val or test tasks. Default: all.'
  Start:
  - '--prompt FILE [repeatable] Your prompt: a system prompt, a template with {{column}}, or a list of messages in JSON or YAML. May be repeated.'
  - '--skill PATH [repeatable] Your skill: a folder with a SKILL.md, a folder of such folders, or one Markdown file. May be repeated.'
  - --harness PATH [repeatable] Your own app or agent, as a project's folder or one file. Implies `--solver harness`. May be repeated.
  - --rules FILE [repeatable] A coding agent's standing instructions, such as AGENTS.md. The file need not exist yet. May be repeated.
  - (again 5c09a28d) "--solver SOLVER What at
  - (again abafa2fb) "--trigger NAME Score wh
  - (again 9bd3d6e9) "--pick-prompt N Which p
  - (again 07bc1987) "--keep-task-skills [swi
  Solver:
  - '--model MODEL [repeatable] The model that solves the tasks: anthropic/NAME, openai/NAME, azure/DEPLOYMENT, bedrock/NAME, vertex/NAME, gemini/NAME, openrouter/MAKER/NAME, deepseek/NAME, groq/NAME, ollama/NAME, vllm/NAME or local/HUB_ID_OR_FOLDER. May be repeated.'
  - (again 67ffcbc4) "--base-url URL The addr
  - (again 9ad6d421) "--entry ENTRY How to ca
  - (again a81be972) "--harness-columns COLUM
  - (again c49deb43) "--max-tokens N The most
  - (again c4729dce) "--temperature T The sol
  - (again 2895ccab) "--repeats N Attempts at
  - (again 3574dcd4) "--pass-at SCORE The sco
  - (again dec0e096) "--judge MODEL The model
  - (again 893077b6) "--judge-repeats N How m
  - (again be2f0790) "--embedder MODEL The em
  Sandbox: (again e53b21ec) ["--sandbox KIND Where c
  Limits: (again c0ef4f97) ["--budget DOLLARS A har
ablate:
  help: Leave out each part of a prompt or skill in turn, to see which help. Offer a shorter one.
  Options:
  - RUN [RUN] A finished run, to ablate its result.
  - '(again 5698f162) "--detach [switch] Work '
  - --json [switch] Print the result as one JSON object.
  - (again c200b4ac) "--config FILE The setti
  - (again f3774bce) "--out FOLDER The folder
  Tasks:
  - (again 7313b673) "--tasks PATH Your tasks
  - (again 59e7c8d7) "--grader GRADER What sc
  - (again 2e2cef3f) "--format NAME The bench
  - (again c6620e57) "--input-column NAME The
  - '(again af6b918d) "--expected-column NAME '
  - (again 18f4daa6) "--include GLOB [repeata
  - (again bc6c6676) "--exclude GLOB [repeata
  - --limit N Use only a random sample of this many tasks.
  - (again 7a4a17f0) "--sound-only [switch] L
  - (again b16a4496) "--score-range WORST,BES
  - (again 7d6c4e6c) "--test-fraction SHARE T
  - (again 29787da9) "--folds K Cross-validat
  - '--seed N The seed of the split and of --limit. Default: 0.'
  - '--split SPLIT Use only the train or the val tasks. Default: both.'
  - '--margin SHARE The most score that the pruned version may lose. Default: 0.05.'
  - --no-holdout [switch] Also use the tasks that a run would hold out, unless they are marked as test.
  Start: (again 522ad62e) ["--prompt FILE Your pro
  Solver: (again cbad9da0) ["--model MODEL The mode
  Sandbox: (again e53b21ec) ["--sandbox KIND Where c
  Limits: (again c0ef4f97) ["--budget DOLLARS A har
verify:
  help: Check that a prompt or skill still solves what it used to. A regression exits with 1.
  Options:
  - --write [switch] Record the tasks that are solved now, as the contract.
  - --json [switch] Print the result as one JSON object.
  - (again c200b4ac) "--config FILE The setti
  - (again f3774bce) "--out FOLDER The folder
  Contract:
  - '--contract FILE The file that lists the tasks that must stay solved. Default: burnish-contract.json.'
  - --split SPLIT With --write, use only the train, val or test tasks.
  - --junit FILE Also write the outcome as JUnit XML.
  Tasks: (again d9db1a0c) ["--tasks PATH Your task
  Start: (again 522ad62e) ["--prompt FILE Your pro
  Solver: (again cbad9da0) ["--model MODEL The mode
  Sandbox: (again e53b21ec) ["--sandbox KIND Where c
  Limits: (again c0ef4f97) ["--budget DOLLARS A har
mine:
  help: Make tasks from a git repository's commits that change both code and tests. The repository is only read. From `burnish.yaml` it takes `test_command`, the sandbox's settings, and `tasks` as the folder to write.
  Options:
  - REPOSITORY REPO [required] A git repository.
  - --json [switch] Print the result as one JSON object.
  - (again c200b4ac) "--config FILE The setti
  Mining:
  - --test-command COMMAND The command that runs the tests, from the repository's top folder.
  - '--out FOLDER The folder for the tasks. Mining into it again adds new commits. Default: tasks.'
  - --limit N Stop at the newest N tasks.
  - '--repeats N Runs of the tests before and after each commit, to find flaky ones. Default: 2.'
  - '--grader-timeout SECONDS The longest that one run of the tests may take. Default: 600.'
  - '--concurrency N The most commits tried at once. Default: one for each core, up to 8.'
  Statements:
  - --model MODEL A model to rewrite each commit's message as a task, with the names that its tests need.
  - (again 67ffcbc4) "--base-url URL The addr
  - --budget DOLLARS A hard cap on all spending.
  - '(again 8133ac3b) "--price IN,OUT Dollars '
  - '(again daa4a59d) "--patience SECONDS How '
  Sandbox:
  - (again 3badb038) "--sandbox KIND Where co
  - (again c771af29) "--image IMAGE The sandb
  - (again 958b3206) "--requirements FILE Pac
  - '--memory SIZE The memory of each sandbox. Default: 2G.'
  - (again aa618b1d) "--disk SIZE The disk sp
adapt:
  help: Have a coding agent write a plugin for data and a grader that Burnish cannot read.
  Options:
  - '(again 5698f162) "--detach [switch] Work '
  - --json [switch] Print the result as one JSON object.
  - (again f3774bce) "--out FOLDER The folder
  Benchmark:
  - '--tasks PATH Your data: a file or folder, in any form.'
  - --grader PATH The file or folder with the code that scores an answer.
  - --brief TEXT What the benchmark is, in your own words.
  - --reference PATH [repeatable] A document that explains the benchmark. May be repeated.
  Adapter:
  - '--evolver EVOLVER Who writes the plugin: host, a model, a coding agent or cmd:COMMAND.'
  - '--rounds N How many tries it gets at passing the checks. Default: 3.'
  - --model MODEL The model that writes it, if --evolver names none.
  - (again 67ffcbc4) "--base-url URL The addr
  - (again c2dc35c0) "--evolver-model MODEL T
  - '(again d4ef500e) "--evolver-base-url URL '
  - '--evolver-steps N The most model calls in one edit. Default: 60.'
  - (again a3118c75) "--evolver-timeout SECON
  - (again 3badb038) "--sandbox KIND Where co
  - (again 4ddab729) "--subscription [switch]
  - (again c771af29) "--image IMAGE The sandb
  - (again 958b3206) "--requirements FILE Pac
  - --budget DOLLARS A hard cap on all spending.
  - '(again 8133ac3b) "--price IN,OUT Dollars '
  - (again 18219530) "--grader-timeout SECOND
  - (again 6c420dcd) "--concurrency N The mos
  - '(again daa4a59d) "--patience SECONDS How '
export:
  help: Write the evolvers' replies as training data, with a data card.
  Options:
  - RUNS RUN... [required] [repeatable] The folders of runs or trainings.
  - --out FILE [required] The JSONL file to write.
  - '--format [default sft] The kind of data set: sft, preference or reward.'
  - --min-reward R Leave out replies whose reward was less than this.
  - --force [switch] Overwrite a file that Burnish did not make.
  - --json [switch] Print the result as one JSON object.
recover:
  help: Repair a finished run's invalid edits, so that they can be exported too.
  Options:
  - RUN RUN [required] A run's folder.
  - --json [switch] Print the result as one JSON object.
  Limits:
  - --budget DOLLARS A hard cap on all spending.
  - --max-attempts N A hard cap on the solver's attempts.
  - '(again daa4a59d) "--patience SECONDS How '
train:
  help: 'Train an open model as an evolver: SFT on exported data, then GRPO on your tasks.'
  Options:
  - --out FOLDER [required] The folder for the results. Give it again to resume.
  - DATA [DATA]... [repeatable] Files from `burnish export`, for SFT.
  - --plan [switch] Only print what would be done, and the memory that it needs.
  - --json [switch] Print the result as one JSON object.
  - (again c200b4ac) "--config FILE The setti
  Policy:
  - '--evolver MODEL The model to train: local/HUB_ID_OR_FOLDER, or vllm/HUB_ID.'
  - --evolver-base-url URL The address of the vLLM server that samples a vllm/ model's edits.
  - '--rounds N Rounds of training. The frozen copy that the model works with is renewed after each. Default: 3.'
  - (again 419641a1) "--feedback KIND What th
  - --brief TEXT Anything that you want to tell the evolver.
  - (again 547ca311) "--reference PATH [repea
  - '--evolver-steps N The most model calls in one edit. Default: 60.'
  - (again a3118c75) "--evolver-timeout SECON
  - '(again cb6d04c0) "--trial-attempts N How '
  - (again a8f87bf7) "--editable GLOB [repeat
  - (again c1a578ef) "--frozen GLOB [repeatab
  - '(again e2fa9906) "--warm-start RUN Begin '
  - --no-audit [switch] Do not check attempts for cheating.
  Training:
  - '--revision COMMIT The model''s revision on the Hugging Face Hub. Default: the newest when training began.'
  - '--lora-rank N The LoRA rank: 8, 16, 32, 64, 128 or 256. 0 trains every weight. Default: 16.'
  - '--steps N GRPO steps in each round. 0 is SFT alone. Default: 10.'
  - '--group-size N Edits sampled from each prompt, as one GRPO group. Default: 8.'
  - '--reward-tasks N Score each group''s edits on one sample of this many tasks. Default: all.'
  - '--learning-rate RATE GRPO''s learning rate. Default: 1e-5, or 1e-6 without LoRA.'
  - '--rollouts KIND What samples the edits: auto, vllm or transformers. Default: auto.'
  - --problem CONFIG [repeatable] The burnish.yaml of a further problem to train on. May be repeated.
  - --probe CONFIG [repeatable] The burnish.yaml of a problem that is held out, to watch progress on. May be repeated.
  - '--probe-every N Steps between scorings of the --probe problems. Default: 5.'
  - --gpus CARDS With --plan, say whether training fits on these cards, such as 4xH100 or 2x48GB.
  - --report-to LOGGER [repeatable] Also log to tensorboard, wandb, mlflow or the like. May be repeated.
  Tasks:
  - (again 7313b673) "--tasks PATH Your tasks
  - (again 59e7c8d7) "--grader GRADER What sc
  - (again 2e2cef3f) "--format NAME The bench
  - (again c6620e57) "--input-column NAME The
  - '(again af6b918d) "--expected-column NAME '
  - (again 18f4daa6) "--include GLOB [repeata
  - (again bc6c6676) "--exclude GLOB [repeata
  - --limit N Use only a random sample of this many tasks.
  - (again 7a4a17f0) "--sound-only [switch] L
  - (again b16a4496) "--score-range WORST,BES
  - (again 7d6c4e6c) "--test-fraction SHARE T
  - '--seed N The seed of the split and of --limit. Default: 0.'
  Start: (again 522ad62e) ["--prompt FILE Your pro
  Solver: (again cbad9da0) ["--model MODEL The mode
  Sandbox: (again e53b21ec) ["--sandbox KIND Where c
  Limits: (again c0ef4f97) ["--budget DOLLARS A har
compare-evolvers:
  help: 'Compare models as evolvers: their share of valid edits, mean reward and held-out gain.'
  Options:
  - PROBLEMS PROBLEM... [required] [repeatable] Each problem's burnish.yaml, or the folder that holds it.
  - --evolver MODEL [required] [repeatable] A model to compare. Give two or more.
  - (again a387d213) "--out FOLDER [required]
  - --edits [default 16] Edits of each problem's start to sample from each evolver.
  - --budget DOLLARS A hard cap on all spending, split evenly between the runs.
  - --json [switch] Print the result as one JSON object.
  Search:
  - '(again d4ef500e) "--evolver-base-url URL '
  - (again 1296d1c5) "--rounds N Rounds of sc
  - '--strategy NAME The strategy of each run. Default: the problem''s, or evo2.'
  Sandbox:
  - (again 3badb038) "--sandbox KIND Where co
experiment:
  help: Run every mix of evolver, strategy, problem and seed at equal budgets, and plot them.
  Options:
  - (again 29cbb1bc) "PROBLEMS PROBLEM... [re
  - --evolver MODEL [required] [repeatable] A model to try as the evolver. May be repeated.
  - (again a387d213) "--out FOLDER [required]
  - '--strategy NAME [repeatable] A strategy to try. May be repeated. Default: evo2.'
  - --seeds N [default 3] Runs of each combination.
  - --budget DOLLARS A hard cap on the spending of all runs together.
  - --max-attempts N A hard cap on the attempts of all runs together.
  - --no-transfer [switch] Do not test each result on the other problems.
  - --json [switch] Print the result as one JSON object.
  Search:
  - '(again d4ef500e) "--evolver-base-url URL '
  - (again 1296d1c5) "--rounds N Rounds of sc
  Sandbox: (again ba877f8c) ["--sandbox KIND Where c
  Limits:
  - (again 6c420dcd) "--concurrency N The mos
  - (again 91ceb8a1) "--executor KIND Where a
  - (again 17b7d135) "--ray-address HOST:PORT
compare: '(again 6986eed9) {"Options": ["PROBLEMS P'
skills:
  help: 'Teach your coding agent to use Burnish: `burnish skills install`.'
