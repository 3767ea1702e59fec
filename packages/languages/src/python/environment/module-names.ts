/** Packages whose module cannot be told from their name. Until one is installed, nothing on the disk says what it holds. */
const MODULES: Record<string, string[]> = {
  attrs: ["attr"],
  beautifulsoup4: ["bs4"],
  biopython: ["bio"],
  "django-oauth-toolkit": ["oauth2provider"],
  djangorestframework: ["restframework"],
  "djangorestframework-simplejwt": ["restframeworksimplejwt"],
  dnspython: ["dns"],
  gitpython: ["git"],
  "google-api-python-client": ["googleapiclient"],
  grpcio: ["grpc"],
  matplotlib: ["mpltoolkits", "pylab"],
  mysqlclient: ["mysqldb"],
  "opencv-contrib-python": ["cv2"],
  "opencv-python": ["cv2"],
  "opencv-python-headless": ["cv2"],
  pillow: ["pil"],
  protobuf: ["google"],
  pycryptodome: ["crypto"],
  pycryptodomex: ["cryptodome"],
  pygobject: ["gi"],
  pymongo: ["bson", "gridfs"],
  pymupdf: ["fitz"],
  pytest: ["py"],
  "scikit-image": ["skimage"],
  "scikit-learn": ["sklearn"],
  setuptools: ["pkgresources", "distutils"],
};

/**
 * Whether a package, by its normalised name, is likely to hold this top-level module. Most are named by some run of
 * the package's words: `python-dateutil` has `dateutil`, `django-cors-headers` has `corsheaders`, `PyYAML` has `yaml`.
 */
export function mayProvide(distribution: string, module: string): boolean {
  const wanted = module.toLowerCase().replaceAll("_", "");
  const words = distribution.split("-");
  const runs = words.flatMap((_, start) => words.slice(start).map((_, more) => words.slice(start, start + more + 1)));
  const spellings = runs
    .map((run) => run.join(""))
    .flatMap((name) => [name, name.replace(/^py|py$/, ""), name.replace(/\d+$/, "")]);
  const known = Object.hasOwn(MODULES, distribution) ? MODULES[distribution] : [];
  // django-filter has django_filters.
  if (words.length > 1) spellings.push(`${words.join("")}s`);
  return spellings.includes(wanted) || !!known?.includes(wanted);
}
