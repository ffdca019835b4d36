import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.util.List;
import javax.tools.ToolProvider;

class Java {
  public static void main(String[] paths) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, null);
    var task = (JavacTask) compiler.getTask(null, files, problem -> {}, null, null, files.getJavaFileObjects(paths));
    for (var file : task.parse()) show(file.getTypeDecls(), "", file, Trees.instance(task).getSourcePositions());
  }

  static void show(List<? extends Tree> nodes, String owner, CompilationUnitTree file, SourcePositions at) {
    for (var node : nodes) {
      var name = node instanceof ClassTree c ? c.getSimpleName() : node instanceof MethodTree m ? m.getName() : null;
      if (name == null) continue;
      var lines = file.getLineMap();
      System.out.printf("%s\t%s\t%d\t%d\t%d%n", file.getSourceFile().getName(), name.toString().replace("<init>", owner),
          lines.getLineNumber(at.getStartPosition(file, node)), lines.getLineNumber(at.getEndPosition(file, node) - 1),
          owner.isEmpty() ? 0 : 1);
      if (node instanceof ClassTree type) show(type.getMembers(), name.toString(), file, at);
    }
  }
}
