<?php
foreach (array_slice($argv, 1) as $path) {
    $tokens = array_values(array_filter(PhpToken::tokenize(file_get_contents($path)), fn ($it) => !$it->isIgnorable()));
    $open = [];
    $pending = null;
    foreach ($tokens as $index => $token) {
        $next = $tokens[$index + 1] ?? $token;
        if ($next->text === '&') $next = $tokens[$index + 2];
        $declares = $token->is([T_FUNCTION, T_CLASS, T_INTERFACE, T_TRAIT, T_ENUM]) && $next->is(T_STRING);
        $owners = array_filter($open);
        $closed = null;
        if ($declares && !($tokens[$index - 1] ?? $token)->is(T_USE) && !in_array(T_FUNCTION, array_column($owners, 3))) {
            $pending = [$next->text, $token->line, count($owners), $token->id];
        } elseif ($token->is([ord('{'), T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES])) {
            [$open[], $pending] = [$pending, null];
        } elseif ($token->is(ord(';'))) {
            [$closed, $pending] = [$pending, null];
        } elseif ($token->is(ord('}'))) {
            $closed = array_pop($open);
        }
        if ($closed) echo implode("\t", [$path, $closed[0], $closed[1], $token->line, $closed[2]]), "\n";
    }
}
