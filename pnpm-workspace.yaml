packages: [packages/*]

catalog:
  fflate: ^0.8.4
  zod: ^4.6.7

allowBuilds:
  node: true
  esbuild: false
  koffi: false

# Judge `engines` by the Node that scripts run on, not by the one that started pnpm.
nodeVersion: 24.21.0
