package tenancy

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const unlimited = -1

func gpuQuotaSchema(noun string) tf.Schema {
	return tf.Schema{
		"gpu_limit": tf.Computed(schema.TypeInt, "How many GPUs the "+noun+" may hold; -1 for no limit."),
		"gpu_used":  tf.Computed(schema.TypeInt, "How many GPUs its instances hold, stopped ones included."),
		"gpu_available": tf.Computed(schema.TypeInt, "How many more GPUs it may take: 0 if it is at or over its limit, and -1 for no limit. "+
			"The domain's limit, which plain users cannot see, may leave fewer."),
	}
}

// flattenGPUQuota works the remainder out itself, because the server's -1 means one GPU over the limit.
func flattenGPUQuota(limitText string, used int64) tf.Values {
	limit, err := strconv.ParseInt(limitText, 10, 64)
	if err != nil || limit < 0 { // "Unlimited", or nothing from a server without GPUs.
		return tf.Values{"gpu_limit": unlimited, "gpu_used": int(used), "gpu_available": unlimited}
	}
	return tf.Values{"gpu_limit": int(limit), "gpu_used": int(used), "gpu_available": int(max(limit-used, 0))}
}
