const words = Array.from({ length: 3000 }, (_, index) => `word${index % 1500}`);

export function run() {
  return [...new Set(words)];
}
