locals {
  # A byte order mark or Windows line ends would break the script's #! line.
  script = replace(trimprefix(var.startup_script, "\ufeff"), "\r\n", "\n")

  # A boot hook, because write_files would be overridden by that of a #cloud-config script.
  metadata_hook = length(var.metadata) == 0 ? "" : join("\n", [
    "#cloud-boothook",
    "#!/bin/sh",
    "echo ${base64encode(jsonencode(var.metadata))} | base64 -d >/etc/instance-metadata.json",
    "",
  ])

  # This part comes last, where merge_how adds its mounts to those of a #cloud-config script.
  mounts_config = length(var.shared_filesystems) == 0 ? "" : format("#cloud-config\n%s\n", jsonencode({
    merge_how = "list(append)+dict(no_replace,recurse_list)+str()"
    mounts = [
      for mount_point, share in var.shared_filesystems :
      ["${share.address}:${share.path}", mount_point, "nfs", "${share.read_only ? "ro" : "rw"},_netdev,nofail", "0", "0"]
    ]
  }))

  # cloud-init tells the kind of a text/plain part by its first line.
  user_data = length(var.metadata) + length(var.shared_filesystems) == 0 ? local.script : join("\n", concat(
    ["Content-Type: multipart/mixed; boundary=part", "MIME-Version: 1.0", ""],
    [
      for part in compact([local.metadata_hook, local.script, local.mounts_config]) :
      "--part\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n${base64encode(part)}"
    ],
    ["--part--", ""],
  ))
}
