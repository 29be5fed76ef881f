// Synthetic: an invented kernel for diag's demo.
__global__ void row_dot(const float4* a, const float4* b, float* out, int tiles) {
  __shared__ float partial[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  float sum = 0;
  for (int tile = 0; tile < tiles; tile++, i += STRIDE) {
    float4 x = a[i];
    float4 y = b[i];
    sum += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
  }
  partial[threadIdx.x] = sum;
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = sum + partial[threadIdx.x ^ 64];
}
