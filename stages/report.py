from ragtriage.pipeline import run_stage

if __name__ == "__main__":
    run_stage("report")
