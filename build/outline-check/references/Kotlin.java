import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jetbrains.kotlin.cli.common.CLIConfigurationKeys;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.EnvironmentConfigFiles;
import org.jetbrains.kotlin.cli.jvm.compiler.KotlinCoreEnvironment;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.psi.*;

class Kotlin {
  public static void main(String[] paths) throws Exception {
    var settings = new CompilerConfiguration();
    settings.put(CLIConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
    var compiler = KotlinCoreEnvironment.createForProduction(() -> {}, settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
    var factory = new KtPsiFactory(compiler.getProject(), false);
    for (var path : paths) {
      var text = Files.readString(Path.of(path)).replace("\r\n", "\n");
      show(path, text, factory.createFile(text).getDeclarations(), 0);
    }
    System.exit(0);
  }

  static void show(String path, String text, List<KtDeclaration> declarations, int depth) {
    for (var each : declarations) {
      if (!(each instanceof KtClassOrObject || each instanceof KtNamedFunction || each instanceof KtTypeAlias)) continue;
      if (each instanceof KtEnumEntry) continue;
      var lines = lineAt(text, each.getTextOffset()) + "\t" + lineAt(text, each.getTextRange().getEndOffset());
      System.out.println(path + "\t" + each.getName() + "\t" + lines + "\t" + depth);
      if (depth == 0 && each instanceof KtClassOrObject type) show(path, text, type.getDeclarations(), 1);
    }
  }

  static long lineAt(String text, int offset) {
    return 1 + text.chars().limit(offset).filter(c -> c == '\n').count();
  }
}
