# By the ID of the dedication or of its object, or by zone/NAME, pod/NAME, cluster/NAME or host/NAME.
terraform import cloudstack_dedication.research cluster/C1
