"""Internal. Isolates an untrusted bot with bubblewrap, seccomp and cgroups. See docs/security.md."""
