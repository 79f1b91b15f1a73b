"""Keep one comment on a GitHub pull request or a GitLab merge request up to date."""
