name: Plausible
images: [plausible/community-edition, plausible/analytics]
address: {url: [DATABASE_URL]}
size: {read: ["url:pool_size"], default: 10, assumed: this release of Plausible leaves Ecto's default}
evidence: ["plausible/analytics: config/config.exs, config/runtime.exs"]
