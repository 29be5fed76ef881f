// A line for each section: name, size, address. https://man7.org/linux/man-pages/man1/size.1.html

/** The bytes of machine code in the output of `size --format=sysv`, or `null` if it lists none. */
export function parseTextSize(text: string): number | null {
  const sizes = [...text.matchAll(/^(?:\.text|__text)\s+(\d+)/gm)].map(([, bytes]) => Number(bytes));
  return sizes.reduce((total, bytes) => total + bytes, 0) || null;
}
