packages: [packages/*]

catalog:
  "@exodus/bytes": ^1.16.0
  "@zip.js/zip.js": ^2.25.1
  fastest-levenshtein: ^1.0.16
  fflate: ^0.8.4
  modern-tar: ^0.8.7
  pako: ^3.0.3
  zod: ^4.6.7

allowBuilds:
  node: true
  esbuild: false
  koffi: false

# Judge `engines` by the Node that scripts run on, not by the one that started pnpm.
nodeVersion: 24.21.0
