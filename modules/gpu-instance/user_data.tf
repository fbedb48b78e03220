locals {
  # A byte order mark or Windows line ends would break the script's #! line.
  script = replace(trimprefix(var.startup_script, "\ufeff"), "\r\n", "\n")

  # A boot hook, because write_files would be overridden by that of a #cloud-config script.
  metadata_hook = join("\n", [
    "#cloud-boothook",
    "#!/bin/sh",
    "echo ${base64encode(jsonencode(var.metadata))} | base64 -d >/etc/instance-metadata.json",
    "",
  ])

  # cloud-init tells the kind of a text/plain part by its first line.
  user_data = length(var.metadata) == 0 ? local.script : join("\n", concat(
    ["Content-Type: multipart/mixed; boundary=part", "MIME-Version: 1.0", ""],
    [
      for part in compact([local.metadata_hook, local.script]) :
      "--part\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n${base64encode(part)}"
    ],
    ["--part--", ""],
  ))
}
