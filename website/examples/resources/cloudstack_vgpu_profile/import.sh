# By ID, by name, or as CARD/NAME with the name or ID of the card.
terraform import cloudstack_vgpu_profile.a100_10c "NVIDIA Corporation GA100 [A100 PCIe 40GB]/GRID A100-10C"
