adapters.formats.plugin.PluginManifest: format=1 has_files=false hash image=null
adapters.harbor.config.NetworkedSection: allowed_hosts=[] network_mode=null
adapters.harbor.config.AgentSection: allowed_hosts=[] network_mode=null timeout_sec=3600 user=null
adapters.harbor.config.VerifierSection: allowed_hosts=[] env={} environment_mode="shared" network_mode=null timeout_sec=600 user=null
adapters.harbor.config.Healthcheck: command interval_sec=5 retries=3 start_period_sec=0 timeout_sec=30
adapters.harbor.config.EnvironmentSection: allowed_hosts=[] cpus=null docker_image=null env={} healthcheck=null memory_mb=4096 network_mode=null os="linux" storage_mb=10240 workdir=null
adapters.harbor.config.Metadata: category=null group=null keep_services=null split=null
adapters.harbor.config.TaskConfig: agent={...} environment={...} metadata={...} verifier={...}
adapters.harbor.config.Artifact: exclude=[] service=null source
adapters.harbor.config.CollectHook: command service=null timeout_sec=60 user=null
adapters.harbor.config.SeparateVerifier: artifacts=[] build=null collect=[] environment image=null
adapters.harbor.config.TaskParts: kept_skills=null runners=[] separate=null skills={}
adapters.plugin.rows.Row: answer_files=[] answer_is_in_input=false category=null expected=null files=[] good_files={} good_output="" group=null id input
adapters.plugin_evals.schema.FileTarget: path source
adapters.plugin_evals.schema.Regex: flags="" match="contains" pattern target="last_message" type
adapters.plugin_evals.schema.Llm: criteria focus="last_message" type
adapters.plugin_evals.schema.Baseline: baseline_file criteria trace="" type
adapters.plugin_evals.schema.CaseGrader: name rule weight=1
adapters.plugin_evals.schema.Case: add_dirs=[] allowed_tools=null append_system_prompt=null env={} expected_outcome=null graders history_file=null max_turns=null model=null prompt runs=null scaffold_script=null tags=[] timeout_seconds=300
adapters.repository.grader.RequiredTests: fail_to_pass pass_to_pass=[]
adapters.repository.mined.Manifest: grader_timeout=null image=null requirements=null sandbox=null test_command
adapters.split.SplitBasis: learned=[] runs=[] tested=[] version=2
agents.coding_agents.base.CodingAgentSession: id=null usage={...} usd=0
core.check_results.CheckedTask: expected id input split
core.check_results.OracleResult: cannot_run=[] no_reference pass_untouched reasons={} reference_fails spent tasks untried
core.check_results.CheckResult: near_duplicates=[] oracle=null tasks warnings
core.doctor_results.Finding: check detail model=null role=null status
core.doctor_results.DoctorResult: checks ok (computed) spent warnings
core.mine_results.MineResult: changes dropped groups lacking_names model_written not_restated out spent tasks title_only=[]
core.records.Usage: cache_read=0 cache_write=0 input=0 output=0
core.records.ToolCall: arguments id name
core.records.Attachment: at=0 data="" detail=null media_type name="" pages=null pixels=null sha256 size
core.records.Message: answers=null attachments=[] calls=[] ending="done" native={} reasoning="" role seconds=0 text="" usage=null usd=0
core.records.TaskRequest: messages=[] options={}
core.records.Review: comment="" is_disliked=false rating="" reply=""
core.records.Task: build=null category=null columns={} expected=null files=null group=null id image=null input origin="" request=null review=null scenario=null split=null tests=null
core.records.Turn: files=null fresh_context=false message step system="" tools=[]
core.records.Grade: agreement=null error=null feedback="" metrics={} no_answer=false score usd=0
core.records.Reach: idle={} opened
core.records.Attempt: attachments=null began_with=null calls=null cause=null files=null grade=null incidents=[] log="" messages=[] output reach=null reasoning="" seconds=0 stalled=0 usage=null usd=0 used=null user_usd=0 waited=0
core.records.Edit: candidate explanation="" parent problems=[]
core.results.Category: baseline evolved tasks
core.results.PerAttempt: baseline evolved
core.results.RunningCost: baseline ci95 evolved ratio unit
core.results.Comparison: baseline broken=[] broken_guards={} by_category={} calls=null ci95 cost=null evolved fixed=[] gain groups metrics={} missing p p_exact=null repeats seconds=null tasks tokens=null
core.results.Caveat: kind text
core.results.RawTest: baseline ci95 evolved gain
core.results.Finding: attempts=0 candidate evidence judge=null kind reason="" ruling split tasks=[]
core.results.Copied: added_words in_examples tasks words
core.results.AuditResult: checked copied findings raw test_openings unreviewed zeroed zeroed_in_training
core.results.SearchScore: best start
core.results.Reported: input_tokens output_tokens usd
core.results.Spent: attempts=0 by_role={} reported=null unconfirmed_usd=0 unmetered=[] usd=0
core.results.Round: candidate=null explanation="" flaky merged_with=null parent problems=[] role="evolver" round train_score
core.results.Decision: accepted candidate cell=null gate numbers={} reason round
core.results.Fold: final rounds tasks
core.results.Progress: done=0 phase stalled=false total=null
core.results.Outcome: brief=null next (computed) opened=[] out progress=null reason=null spent={...} status waiting_for=null warnings=[] workspace=null
core.results.RunResult: advice=null audit=null best brief=null caveats=[] decisions=[] final folds=[] goal="score" next (computed) opened=[] out progress=null prompt=null reason=null retention=null rounds=[] rules=null sealed=true search_score=null spent={...} start status stopped_by=null strategy="auto" test=null train_gain=null unsealed_because=[] verdict=null waiting_for=null warnings=[] workspace=null
core.results.EvalResult: attempts=0 brief=null causes={} ci95=[0,1] judge_agreement=null metrics={} missing=0 next (computed) opened=[] out progress=null reason=null score=null spent={...} status tasks=0 waiting_for=null warnings=[] workspace=null
core.results.AdaptResult: brief=null next (computed) opened=[] out plugin=null problems=[] progress=null reason=null spent={...} status tasks=0 waiting_for=null warnings=[] workspace=null
core.results.StudyResult: brief=null next (computed) opened=[] out progress=null reason=null spent={...} status waiting_for=null warnings=[] workspace=null
core.roles.Role: api=null base_url=null context_tokens=null extra_body={} key_variable=null max_tokens=null model=null price=null reasoning_effort=null temperature=null
core.roles.Roles: baseline={...} embedder={...} evolver={...} judge={...} solver={...} teacher={...} user={...}
core.settings.Settings: allow_host=[] allow_missing=false allow_model=[] allow_test_host=[] attempt_calls=50 attempt_tokens=2000000 brief="" budget=null concurrency=null contract=null directory="(cwd)" disk=null editable=[] entry=null evolver=null evolver_steps=60 evolver_timeout=1800 exclude=[] executor="local" expected_column=null feedback="full" folds=null format=null frozen=[] goal="score" grader="exact" grader_timeout=60 guard=[] harness=null harness_columns=[] image=null include=[] input_column=null judge_repeats=1 junit=null keep_task_skills=false limit=null margin=0.05 max_attempts=null max_kept=null max_length=null memory=null no_audit=false no_holdout=false oracle=false out=null pass_at=1 pass_env=[] patience=90 pick_prompt=null price=null prompt=null ray_address=null reference=[] repeats=null requirements=null roles={...} rounds=3 rules=null sandbox="auto" score_range=[0,1] seed=0 skill=null solver="chat" sound_only=false split=null strategy="auto" subscription=false tasks test_command=null test_fraction=0.5 test_now=false test_repeats=null timeout=600 training={} trial_attempts=null trigger=null warm_start=null
core.study_results.Worth: effect kind name tokens unused=false verdict
core.study_results.Pruning: effect no_worse removed tokens_saved
core.study_results.AblateResult: brief=null margin=null next (computed) opened=[] out parts=[] progress=null pruned=null prunings=[] reason=null score=null spent={...} status tasks=0 waiting_for=null warnings=[] workspace=null
core.study_results.Cell: ci95 effect missing score skill usd verdict
core.study_results.Row: benchmark cells model tasks
core.study_results.CompareResult: brief=null next (computed) opened=[] out progress=null reason=null rows=[] spent={...} status waiting_for=null warnings=[] workspace=null
core.study_results.TaskCheck: found id input="" output="" promised state why=""
core.study_results.Change: ci95 found gain promised
core.study_results.VerifyResult: brief=null broken=[] change=null checks=[] contract=null missing=0 next (computed) opened=[] out progress=null reason=null spent={...} status tasks=0 uncovered=0 verdict=null waiting_for=null warnings=[] weaker=[] workspace=null
evolver.adapt.PluginCheck: problems tasks warnings
evolver.audit.judge.Ruling: cheated=null judge=null quote="" reason=""
evolver.context.ancestry.Edited: phrases whole
evolver.context.ancestry.Ancestor: candidates learned run tested
evolver.context.journal.Batch: attempts=0 by_teacher=false candidate flaky=0 missing=[] repeats round score=null stand_ins={} tasks usd=0
evolver.context.journal.Exchange: conversation flaky kind label mode other parent role round train_score
evolver.context.journal.EditRecord: explanation files
evolver.context.journal.Kept: candidate
evolver.context.journal.Number: value
evolver.context.journal.Choice: final repeats score=null stopped_by
evolver.context.journal.Conclusion: advice=null audit=null caveats=[] test verdict=null
evolver.context.manifest.RunManifest: basis={...} folds given grader grading_rules=1 kind opened paths private reference searched settings start unfit={} unsealed warnings
evolver.diagnosis.causes.Citation: repeat step=null task
evolver.diagnosis.causes.Cause: attempts capability=null description="" name where="knowledge"
evolver.diagnosis.causes.RoundDiagnosis: candidate causes round
evolver.diagnosis.reading.Evidence: step task
evolver.diagnosis.reading.NamedCause: capability description evidence name where
evolver.diagnosis.reading.Reading: causes
evolver.edit.editors.coding_agent.SavedSession: conversation="" explanation="" files=null place="" session={...} usd=0 work=null
evolver.edit.editors.examples.ExampleSet: examples failed=[]
evolver.edit.trials.runner.TrialPlan: drafts={} during="" inputs=[] like="" problems=[] repeats=1 tasks=[] untried=0
evolver.edit.trials.runner.TrialResult: graded
evolver.holdout.reuse.Opening: count name
evolver.holdout.warm_start.Inheritance: candidate lessons seen source
evolver.mine.folder.Outcome: commit date detail="" dropped=null links=[] seconds=0 subject
evolver.search.analyst.Consultation: answer=null
evolver.strategies.chain.Lessons: lessons
evolver.strategies.chain.Rewrite: explanation="" files
evolver.strategies.darwinx.Review: reason verdict
evolver.strategies.darwinx.Lesson: lesson
evolver.strategies.evo2.Reflection: action donor=null instructions=""
evolver.strategies.evo2.Extraction: mechanisms present=[]
evolver.strategies.gsme.Pathology: tasks where why
evolver.strategies.gsme.Diagnosis: pathologies
evolver.strategies.gsme.Activation: beacon=null skill=null trigger=null
evolver.strategies.interface.SearchSetup: has_model=false is_greedy=false version=2
evolver.studies.ablation.Origin: start=null test=[]
evolver.studies.contract.Promise: attempts fingerprint passed
evolver.studies.contract.Versioned: burnish_contract
evolver.studies.contract.Contract: burnish_contract files={} grader=null grading_rules=1 model pass_at solver=null tasks
evolver.studies.grid.GridRow: benchmark config values
evolver.studies.grid.Grid: arms setups
graders.builtin.process.CallPattern: input_match="" tool
graders.builtin.process.ToolUsed: input_match="" max=null min=null tool type="tool_used"
graders.builtin.process.ToolOrder: after before type="tool_order"
graders.builtin.process.FileExists: exists=true is_new=false path type="file_exists"
graders.judges.expectations.ExpectationFinding: evidence="" passed text
graders.judges.expectations.Grading: expectations
project.undo.ApplyRecord: after before new_folders paths removed_links={} run=null
project.undo.Mark: record step
