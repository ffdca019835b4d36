using System;
using System.IO;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

foreach (var path in args)
{
    foreach (var node in CSharpSyntaxTree.ParseText(File.ReadAllText(path)).GetRoot().DescendantNodes())
    {
        var name = node switch
        {
            BaseTypeDeclarationSyntax it => it.Identifier.Text,
            DelegateDeclarationSyntax it => it.Identifier.Text,
            MethodDeclarationSyntax it => it.Identifier.Text,
            ConstructorDeclarationSyntax it => it.Identifier.Text,
            PropertyDeclarationSyntax it => it.Identifier.Text,
            _ => null,
        };
        if (name == null) continue;
        var span = node.GetLocation().GetLineSpan();
        var depth = node.Parent is BaseTypeDeclarationSyntax ? 1 : 0;
        Console.WriteLine($"{path}\t{name}\t{span.StartLinePosition.Line + 1}\t{span.EndLinePosition.Line + 1}\t{depth}");
    }
}
