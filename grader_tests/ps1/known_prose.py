"""Written answers for synthetic students, from sound to mistaken."""

from psetkit.marking import written

SAMPLES = {
    "q1-4c": [
        "The truth only knows μ(x). The trees were shown y, so they also learnt part of ε for "
        "those rows, and in sample that counts as skill. New rows have new ε, so what was "
        "memorised is now just error. The truth is unbeatable only on average, on unseen data.",
        "The trees fit some of the training noise. On new data that advantage disappears, so "
        "they will score the same as the truth.",
        "It is overfitting.",
        "Trees are nonlinear, so they can find interactions that the truth leaves out.",
    ],
    "q1-6c": [
        "Your intercept is the training years' average return, which was luck. It moves every "
        "forecast the same way and costs more than the signal earns. Both fits have the same "
        "correlation, yet demeaning turns R² positive, so the characteristics do work. The new "
        "model forecasts relative returns and leaves the market alone.",
        "The model learnt a wrong average return. After demeaning, R² is positive.",
        "Demeaning takes the noise out of the returns, which makes the slopes more accurate.",
    ],
    "q1-7e": [
        "Ridge is first, the trees second and the network last. Ridge cannot fit the curves, but "
        "that bias is a fraction of 1%. The other two beat the ceiling in sample and collapse out "
        "of sample, which is variance. With a hundred times the rows the variance would fall and "
        "the bias would not, so I expect ridge to come last.",
        "Ridge wins because it has the least variance. More data would help all three equally.",
        "The trees are best, since their in-sample score is highest. Ridge underfits.",
    ],
    "q1-8d": [
        "The coefficient of $c^2$ is negative, so $c^\\star$ is the top of a parabola. Matching "
        "the truth says nothing about size: $\\rho$ is small, so the best forecast is small, and "
        "anything over $2c^\\star$ loses to zero. Correlation judges the direction and $R^2$ the "
        "size too. I would shrink the forecasts by a factor fitted on validation data.",
        "The second derivative is negative. The forecasts may be too large, so I would rescale "
        "them until the test R² is as high as possible.",
        "A negative R² means that the model is wrong, so I would discard it.",
    ],
}

ANSWERS = [written(cell, prose) for cell, samples in SAMPLES.items() for prose in samples]
