# The invoice deployments as `handrail deploy` makes them, for a team that deploys with Prefect's
# own tool. Add an entry for each other workflow that you want to run.
#
#   prefect work-pool create handrail --type process
#   prefect deploy --all --prefect-file deployments/prefect.yaml
#
# There is no `schedules` key, so the schedules that were made in the UI are kept.
name: payables

# The code is where the worker is started.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "."

definitions:
  pool: &pool
    name: handrail
    job_variables:
      command: python -m prefect.engine
      working_dir: "."

# The reconciler finds a deployment by its tags, and by its name, which is that of its pool.
deployments:
  - name: handrail
    entrypoint: handrail.orchestration.deployed.pay_invoice
    tags: [handrail]
    work_pool: *pool

  - name: handrail
    entrypoint: handrail.orchestration.deployed.read_invoice
    tags: [handrail]
    work_pool: *pool

  - name: handrail
    entrypoint: handrail.orchestration.deployed.sweep_invoices
    tags: [handrail, handrail-sweep]
    work_pool: *pool
