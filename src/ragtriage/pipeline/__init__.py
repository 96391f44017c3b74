from ragtriage.pipeline.stages import run_stage as run_stage
