const MiB = 1024 * 1024;

/** Far above real use. They turn a wrong path or a YAML bomb into a quick, clear error. */
export const LIMITS = {
  yamlBytes: 4 * MiB,
  yamlDepth: 64,
  /** Values in one document, with its aliases expanded. */
  yamlValues: 500_000,
  /** One local file. Larger ones go by `s3Uri`, and are streamed. */
  fileBytes: 16 * MiB,
  /** All local files of a cluster. */
  totalBytes: 64 * MiB,
  files: 10_000,
  folderDepth: 32,
};

export function formatBytes(bytes: number): string {
  return `${bytes / MiB} MiB`;
}
