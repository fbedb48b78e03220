version: 2
project_name: terraform-provider-cloudstack
snapshot:
  version_template: "{{ .Env.VERSION }}"
builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64]
    skip: '{{ and (isEnvSet "ONLY") (ne .Env.ONLY "linux_amd64") }}'
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
  - <<: *build
    id: linux_arm64
    targets: [linux_arm64]
    skip: '{{ and (isEnvSet "ONLY") (ne .Env.ONLY "linux_arm64") }}'
  - <<: *build
    id: darwin_amd64
    targets: [darwin_amd64]
    skip: '{{ and (isEnvSet "ONLY") (ne .Env.ONLY "darwin_amd64") }}'
  - <<: *build
    id: darwin_arm64
    targets: [darwin_arm64]
    skip: '{{ and (isEnvSet "ONLY") (ne .Env.ONLY "darwin_arm64") }}'
  - <<: *build
    id: windows_amd64
    targets: [windows_amd64]
    skip: '{{ and (isEnvSet "ONLY") (ne .Env.ONLY "windows_amd64") }}'
archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]
checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files:
    - glob: scripts/registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"
changelog:
  disable: true
