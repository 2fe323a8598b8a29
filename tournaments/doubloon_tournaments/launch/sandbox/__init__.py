"""Internal. Isolates an untrusted bot with bubblewrap, seccomp and cgroups. See docs/reference/security.md.

`process.SandboxedProcess` assembles the sandbox and starts the bot in it. A new limit goes in the module
for the mechanism that enforces it:

    A resource limit (prlimit), such as open files    `identity.command_prefix`
    A cgroup limit, such as memory                    `cgroups.BotCgroups.create`
    A denied system call                              `seccomp._NUMBERS` and `seccomp._DENIED`
    The host's files that a bot can see               `mounts`
    The size of /tmp, or a namespace                  `process._mount_options`, `process._NAMESPACES`

If some machines cannot enforce the limit, or `doubloon doctor` should report it, also make it a protection:

1. Name it in `protections.PROTECTIONS`, and apply the limit only if that name is in `Sandbox.protections`.
2. Detect support for it in `detection.probe`, and say how to get it in `detection._ADVICE`.
3. Add a function of the same name to `launch/diagnosis_bot.py` that tries to exceed the limit. If it needs
   an argument, add that to `targets` in `launch/diagnosis.py`.

If organizers choose the limit's value, follow `memory`: it is declared in `config.limits.Limits`, and
`frozen.prepare` passes it through `Program` to `process.SandboxedCommand`. On a cluster,
`BundleCache.program` sets it again, and a report shows it in `templates/conditions.html`.
"""
