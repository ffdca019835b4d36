import { description, license, version } from "../../package.json";
import { archiveName, type Target } from "./targets.ts";

const SYSTEMS = { macos: "darwin", linux: "linux" } as const;
const CPUS = { arm: "arm64", intel: "x64" } as const;

/** The Homebrew formula, for the archives that have a checksum. */
export function formulaFor(baseUrl: string, homepage: string, sums: Map<string, string>): string {
  const systems = Object.entries(SYSTEMS).flatMap(([system, os]) => {
    const cpus = Object.entries(CPUS).flatMap(([cpu, arch]) => {
      const archive = archiveName(`${os}-${arch}` satisfies Target);
      const sum = sums.get(archive);
      return sum ? `    on_${cpu} do\n      url "${baseUrl}/${archive}"\n      sha256 "${sum}"\n    end\n` : [];
    });
    return cpus.length > 0 ? `  on_${system} do\n${cpus.join("")}  end\n\n` : [];
  });
  return `class TokenOptimizer < Formula
  desc "${description}"
  homepage "${homepage}"
  version "${version}"
  license "${license}"

${systems.join("")}  def install
    bin.install "token-optimizer"
    doc.install "THIRD-PARTY-NOTICES.txt"
    generate_completions_from_executable(bin/"token-optimizer", "completions")
  end

  test do
    assert_equal version.to_s, shell_output("#{bin}/token-optimizer --version").strip
    (testpath/"app.py").write "def first():\\n    pass\\n\\n\\ndef second():\\n    pass\\n"
    assert_match "L5-6 def second()", shell_output("#{bin}/token-optimizer outline app.py")
    assert_match "redirect", shell_output("#{bin}/token-optimizer demo")
  end
end
`;
}
