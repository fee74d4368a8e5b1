trainer.compare.Mean: ci95 mean
trainer.compare.Sealed: error=null problem run test=null
trainer.compare.Standing: edits evolver is_known_unseen reward reward_over_previous runs sealed_gain valid
trainer.grpo.Step: metrics modes round step updated
trainer.recovery.Yield: helped=0 recovered=0 tried=0
trainer.recovery.Recovery: continuation extraction failed recovered
trainer.rows.Row: completion mode="" origin="" problem=[] prompt reward=null role="" tools=[]
trainer.train.TrainResult: model=null revision=null sft_replies=0 skipped=0 spent={...} status="finished" stopped_by="rounds" updates=0
